"""What a tab can learn from: the demos, an uploaded table, a painting."""
