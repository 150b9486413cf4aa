"""Finding, scoring and choosing key phrases."""
