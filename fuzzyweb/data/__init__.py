"""From a file as people save it to training rows: table, columns, task, split."""
