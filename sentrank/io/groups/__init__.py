"""Bringing the documents of each group together, wherever they lie in the input."""
