"""The web application: tables, rules, and the four doors onto them."""

__version__ = "0.1.0"
