"""The order of work in a whole fit: of a curve, or of a log-likelihood."""
