"""Every rule and every write, as plain functions: one module a subject."""
