"""Bringing the columns of any input to the types of the document table."""
