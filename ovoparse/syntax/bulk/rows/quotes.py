"""Cells in quotes on the bulk path, where a byte is inside quotes if an odd number of them come before it."""

from dataclasses import replace

import numpy as np

from ovoparse.ast.arrays import Flags
from ovoparse.syntax.grammar.ebnf import Terminal
from ovoparse.syntax.grammar.regexes import NotPlain

_QUOTES = frozenset(b"\"'")
_WORD_BITS = 64


def is_in_quotes(terminal: Terminal) -> bool:
    """Whether its tokens open with a quote and close with the same."""
    examples = terminal.examples if terminal.is_quoted else []
    return bool(examples) and all(len(text) > 1 and text[0] == text[-1] for text in examples)


def plainly_quoted(terminal: Terminal, comment: Terminal | None) -> Terminal:
    """The terminal less the tokens that counting would misread: with an escape, the other quote or a comment's sign."""
    unwanted = {*b"\\", *(comment.first_bytes if comment else ())}
    try:
        variants = [terminal.without(bytes(unwanted | (_QUOTES - {quote}))) for quote in sorted(terminal.first_bytes)]
    except NotPlain as reason:
        raise NotPlain(f"{terminal.name} {reason}") from None
    return replace(terminal, regex=b"|".join(variant.regex for variant in variants))


def odd_so_far(flags: Flags) -> Flags:
    """The running exclusive or. [0, 1, 0, 1, 0] gives [0, 1, 1, 0, 0].

    It is a parallel prefix sum on words of 64 flags, which is several times quicker than to accumulate them singly.
    """
    packed = np.packbits(flags, bitorder="little")
    words = np.pad(packed, (0, -len(packed) % 8)).view("<u8")
    for shift in (1, 2, 4, 8, 16, 32):
        words ^= words << np.uint64(shift)
    # A word's highest bit says whether it has an odd number of flags. Each such word inverts all the later ones.
    is_inverted = np.bitwise_xor.accumulate(words[:-1] >> np.uint64(_WORD_BITS - 1))
    words[1:] ^= -is_inverted
    return np.unpackbits(words.view(np.uint8), count=len(flags), bitorder="little").view(np.bool_)
