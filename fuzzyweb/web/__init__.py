"""The server behind the page. docs/architecture.md says what the two tell each other.

A request passes `guard`, then `events` or `routes`. It changes a tab's `state`, which learns from
one of the `sources`. `frames` then tells the page what changed.
"""
