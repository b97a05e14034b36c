"""How far the work has come, and how good it is."""
