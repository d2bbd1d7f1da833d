"""SVMlight: its data files, which LIBSVM and LIBLINEAR share, and its models."""
