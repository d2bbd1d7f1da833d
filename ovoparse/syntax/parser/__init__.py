"""Our lexer and LALR parser over Lark's tables, with error recovery by trial repair.

`parser` runs the main loop. At each point `selector` picks the next action: a token from `lexer`, a run that
`syntax.bulk` reads within the `run_bounds`, or a step of one of the counted `repetitions`. Where nothing fits,
`typos` looks for a respelling that does, and failing that `recovery` inserts, replaces or deletes tokens.
"""
