"""Kernels that compare summaries and rankings, and resample the results."""
