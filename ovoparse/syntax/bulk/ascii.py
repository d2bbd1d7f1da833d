"""Names for the bytes that the bulk path looks for."""

SPACE = ord(" ")
COMMA = ord(",")
POINT = ord(".")
ZERO = ord("0")

CONTROLS = frozenset(range(SPACE + 1))
"""The control bytes and the space."""
NON_ASCII = range(128, 256)
