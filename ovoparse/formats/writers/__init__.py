"""Lays models and data out as text. Each writer takes what is already in its format's shape, and yields bytes."""
