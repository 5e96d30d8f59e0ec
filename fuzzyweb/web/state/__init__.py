"""What the server keeps for each tab, and how requests change it."""
