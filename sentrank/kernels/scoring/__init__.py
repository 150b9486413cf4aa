"""Kernels that score, rank and choose sentences."""
