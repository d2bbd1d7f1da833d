"""`info`: the facts of a model or a data set, as plain values, as text and as a picture."""
