"""The second phase: local search over rule books."""
