"""The server behind the page. docs/protocol.md says what the two tell each other."""
