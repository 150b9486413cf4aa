"""Key phrases: their candidates, the methods that score them, and their table."""
