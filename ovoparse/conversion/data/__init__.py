"""Data on its way into a format: a first pass surveys it, and a second writes it a batch at a time."""
