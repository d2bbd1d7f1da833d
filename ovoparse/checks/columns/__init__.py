"""Columns: which are the label and the features, in any table, and the checks of those that a header declares."""
