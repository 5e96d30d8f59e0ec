"""What a book's rules do on some rows: evidence, importance, effects and contributions."""
