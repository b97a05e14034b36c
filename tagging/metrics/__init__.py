"""Scores against gold, and agreement between annotators. Import late: these need NumPy."""
