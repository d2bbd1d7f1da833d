"""Loads a grammar file, and rewrites it so that each run is one token."""
