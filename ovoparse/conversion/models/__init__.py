"""A model on its way into a format: it is fitted to the format's shape, written, read back and verified."""
