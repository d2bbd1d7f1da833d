"""From a grammar file to the LALR grammar that the parser follows.

`loading` reads the file into the plain nodes of `ebnf`. `recursion` and `optional_fields` put some rules in a more
regular form. `rewrite` then finds what can be read in bulk, and gives a `Rewritten` grammar in which each such run is
one token. `terminals` and `regexes` answer questions about single tokens.
"""
