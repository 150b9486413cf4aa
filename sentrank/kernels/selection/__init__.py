"""Kernels that choose sentences. Each gives a sentence its turn from 1, or 0 if it is left out."""
