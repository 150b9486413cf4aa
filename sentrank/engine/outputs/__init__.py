"""The output tables. Each knows its schema, and builds its rows for a batch."""
