"""The recipe of the pretrained checkpoint."""
