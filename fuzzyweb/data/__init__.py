"""From a file as people save it to training rows: its cells, its table, and a task."""
