"""Fitting models to labelled documents, and measuring them on documents that they have not seen."""
