"""Kernels that find sentences and words in text, and number the words."""
