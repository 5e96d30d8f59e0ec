"""The fuzzy system: terms, rules, inference, text, the saved format, and what rules show."""
