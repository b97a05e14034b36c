"""A layer's taggers: training them, pre-tagging with them, and scoring them."""
