"""The annotator over HTTP."""
