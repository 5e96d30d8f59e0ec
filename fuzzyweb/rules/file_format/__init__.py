"""The model file. `storage` reads and writes it, and the other modules declare its fields."""
