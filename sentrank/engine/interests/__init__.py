"""What a reader is after: highlights, queries and titles."""
