"""Corpora by name, and the splits that a command's options choose."""
