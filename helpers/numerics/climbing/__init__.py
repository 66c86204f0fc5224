"""Climb any log-likelihood, and measure its peak."""
