"""A reader for each kind of input, and the writers."""
