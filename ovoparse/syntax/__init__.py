"""Loads grammars, drives Lark, recovers from errors and reads long runs. It knows nothing of SVMs."""
