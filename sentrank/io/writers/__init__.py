"""Record batches to Arrow, Parquet, JSON Lines and CSV."""
