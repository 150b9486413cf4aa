"""Compiling, caching and loading kernels. All use of numba's private parts is here."""
