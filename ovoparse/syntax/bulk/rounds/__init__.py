"""The bulk path for repetitions that are no runs, such as rows in brackets or tags.

A *round* is one item of a repetition, as `, [6.2, 2.8]` is of `row ("," row)*`. It leaves the parser's stack as it
found it. So once the token path has read a round, the parser would do just the same with any text that differs from
it only in its numbers and blanks, and such text can be read without the parser, as in a tracing compiler.

- `shortcut` is what the parser calls, and decides when to try.
- `trace` finds the last round in the parser's history, and the role of each of its tokens.
- `template` says what another round must look like, and `lexing` makes sure that the lexer would agree.
- `scanning` finds such rounds, and `reading` converts their numbers.

Whatever does not fit the template is left to the parser, which explains it, and from whose next rounds the bulk path
starts again.
"""
