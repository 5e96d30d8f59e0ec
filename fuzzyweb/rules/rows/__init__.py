"""How rows enter a book: from a frame, a dict or an array, through its schema, to a matrix."""
