"""The work of the rule `start`: puts the nodes of a whole file together as its Document."""

from ovoparse.formats.assembly.documents import document

__all__ = ["document"]
