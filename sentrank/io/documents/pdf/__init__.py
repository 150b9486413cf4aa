"""PDF files. They hold only characters and their places, so the structure is inferred."""

from sentrank.io.documents.pdf.pdfium import library
from sentrank.io.documents.pdf.reading import read_pdf

__all__ = ["library", "read_pdf"]
