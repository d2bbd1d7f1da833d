"""The bulk path: runs of rows and of numbers, compiled to array operations."""
