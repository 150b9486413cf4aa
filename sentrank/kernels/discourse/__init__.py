"""Kernels over discourse units, trees and graphs."""
