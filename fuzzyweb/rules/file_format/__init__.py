"""The fields of the model file, in each version. `storage` reads and writes them."""
