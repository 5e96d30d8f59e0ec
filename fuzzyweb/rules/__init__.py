"""The fuzzy system. Read `terms`, `variables`, `rule`, `forms`, `links` and `system` in turn."""
