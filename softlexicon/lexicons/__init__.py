"""The default lexicon, built lexicons and starting vectors."""
