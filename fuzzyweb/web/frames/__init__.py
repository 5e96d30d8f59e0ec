"""What the page is shown of a tab's state. Nothing here changes a run or a rule book."""
