"""Every rule and every write, as plain functions: one package a stage of the work."""
