"""Reads runs: the long repetitions of rows or of free numbers that make up nearly all of a large file.

A run can be read in two ways, which give the same AST and the same diagnostics:

- The token path puts each token through the lexer and the parse table. It can explain any fault.
- The bulk path cuts the run into chunks, and reads each with a few array operations that are compiled from the
  grammar. It explains nothing: what it refuses is handed to the token path.
"""
