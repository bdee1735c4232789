"""Bytes, lines, JSON, tables and atomic outputs, in both directions."""
