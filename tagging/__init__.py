"""The language side of Goldspan: plain Python, with no Django and no database."""
