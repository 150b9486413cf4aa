"""PDF files. They hold only characters and their places, so the structure is inferred."""

from sentrank.io.documents.pdf.reading import read_pdf

__all__ = ["read_pdf"]
