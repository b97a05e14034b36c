"""Views of a text that never lose their way back to it: forms, tokens, sentences, subwords."""
