"""Discourse files, read as documents or paired with them."""
