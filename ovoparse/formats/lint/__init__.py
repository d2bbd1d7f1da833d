"""Checks of users' grammars. `building` is the entry, and `meaning` has the checks of the vocabulary."""
