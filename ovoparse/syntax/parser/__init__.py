"""The token path: a lexer and a parser over Lark's LALR tables, with error recovery."""
