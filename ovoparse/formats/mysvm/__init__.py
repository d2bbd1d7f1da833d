"""All that is particular to reading mySVM's files. The pipeline reaches it through `format.MYSVM`.

transformer   the grammar's rules as `sections`, with `rows` to choose their syntax and `values` for headers
documents     the sections of one file as a Document, by way of `examples` and `kernels`
joining       the Documents of a set as one, whose trained examples `models` makes a ModelNode of
settings      the defaults of `@parameters`, and their check
companions    example files that have no header of their own
streaming     which files can be read in windows
"""
