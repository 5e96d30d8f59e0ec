"""The training rows: measured, sampled and scaled, with the loss that compares a model to them."""
