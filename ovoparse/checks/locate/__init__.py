"""Finds the edit behind a wrong count."""
