"""The web application: tables, rules, and the four doors onto them."""
