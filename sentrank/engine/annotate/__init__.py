"""Steps that add a column to a batch, for the documents that came without it."""
