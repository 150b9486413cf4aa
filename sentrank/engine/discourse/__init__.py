"""Discourse units, trees and graphs, as given or as induced."""
