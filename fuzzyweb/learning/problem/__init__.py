"""What stays fixed during a run, and the way from a rule book to a model and back."""
