"""Kernels that read and write the text of CSV and JSON."""
