"""Codes for the names of procedures and diagnoses."""
