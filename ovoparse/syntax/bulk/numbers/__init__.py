"""Runs of free numbers. `run` reads one, with `items` on the token path and `chunks` on the bulk path."""

from ovoparse.syntax.bulk.numbers.run import NumberRun

__all__ = ["NumberRun"]
