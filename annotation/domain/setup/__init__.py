"""What an admin sets up: projects, layers, labels, rules and guidelines."""
