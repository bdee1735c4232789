"""Opening, exporting and sharing checkpoints."""
