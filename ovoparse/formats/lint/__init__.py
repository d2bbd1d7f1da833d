"""Checks users' grammars."""
