"""Descend to a minimum of a sum of squares, from a start."""
