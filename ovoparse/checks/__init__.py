"""The checker: functions from the AST to diagnostics, each written once for all formats.

A check returns what it has learnt, such as a count that the file agrees on, or None where the file leaves it in
doubt. Later checks go by that, and never by what has been reported so far.

`models.check_model` and `tables.TableCheck` are the two ways in. `locate/` explains a count that is wrong.
"""
