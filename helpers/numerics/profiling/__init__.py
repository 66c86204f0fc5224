"""Profiles and intervals, for any fit."""
