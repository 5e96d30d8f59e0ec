"""Questions to a book: how sure, why, what would change it, and whether it still holds."""
