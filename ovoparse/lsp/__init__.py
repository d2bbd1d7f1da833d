"""The language server. Only `server`, `protocol` and `messages` know the protocol, or import pygls."""
