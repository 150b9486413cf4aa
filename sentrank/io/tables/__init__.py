"""Readers of inputs that have a document in each row."""
