"""Scores, metrics and data checks."""
