"""What several methods compute from a batch, and share."""
