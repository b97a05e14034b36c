"""The demo: an invented claims-intake project, worked on by simulated annotators."""
