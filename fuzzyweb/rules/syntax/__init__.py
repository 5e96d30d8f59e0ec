"""The parts of the printed syntax. `printing` and `parsing` put them together."""
