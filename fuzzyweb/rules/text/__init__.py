"""The printed rules. `printing` and `parsing` put the other modules' parts together."""
