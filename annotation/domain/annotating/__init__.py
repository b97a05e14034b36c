"""Handing out tasks, and keeping what annotators make of them."""
