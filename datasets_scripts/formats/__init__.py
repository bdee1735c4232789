"""The formats of labelled text, each with its reader beside its writer."""
