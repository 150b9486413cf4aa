"""The weights of terms, and graphs of how alike sentences are."""
