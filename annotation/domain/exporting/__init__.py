"""From gold to datasets: exports, splits and releases."""
