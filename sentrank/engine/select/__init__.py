"""From scores to the sentences of a summary."""
