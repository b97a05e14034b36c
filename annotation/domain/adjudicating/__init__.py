"""From annotations to gold: conflicts, proposals and decisions."""
