"""What a note says of each mention: whether it holds, of whom, when and how much."""
