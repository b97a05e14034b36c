"""Jobs, and what workers do by themselves."""
