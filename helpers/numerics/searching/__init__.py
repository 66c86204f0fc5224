"""Find start values for a curve."""
