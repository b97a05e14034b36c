"""Documents' tokens and sentences, and their versions."""
