"""What judges a model: the one cost, and the limits that no gain can buy."""
