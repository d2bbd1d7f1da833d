"""Compiles a user's grammar with the rewrites that suit it.

The rewrites are for speed, and for grammars that LALR could not take otherwise. One that would cost a grammar some of
its files is left out.
"""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ovoparse.formats import rules
from ovoparse.formats.lint.meaning.completeness import counts_to_divide_by
from ovoparse.formats.lint.meaning.rows import turns_outside_rows
from ovoparse.formats.lint.meaning.values import optional_fields
from ovoparse.syntax.compiled import Grammar, Rewrites
from ovoparse.syntax.grammar import loading


def compile_grammar(path: Path, *, has_code: bool) -> Grammar:
    """Raises one of `loading.BUILD_ERRORS` for a faulty grammar."""
    text = loading.read_grammar(path)
    # A plug-in's methods get the tree as its author wrote it.
    if has_code:
        return _compile(path, text, Rewrites())
    ebnf = loading.load(path, text)
    as_written = Rewrites(optional_fields=optional_fields(ebnf))
    if any(map(ebnf.is_recursive, ebnf.rules)):
        return _with_flat_lists_if_harmless(path, text, as_written)
    return _with_joins_if_divisible(path, text, as_written)


def _with_flat_lists_if_harmless(path: Path, text: str, as_written: Rewrites) -> Grammar:
    """`list: weight list | weight intercept` is LALR, but `weight* weight intercept` has a conflict."""
    try:
        flat = _with_joins_if_divisible(path, text, replace(as_written, flattens_lists=True))
    except loading.BUILD_ERRORS:
        return _with_joins_if_divisible(path, text, as_written)
    if _flaws(flat) == (0, 0) or any(turns_outside_rows(flat)):
        return flat
    with suppress(*loading.BUILD_ERRORS):
        recursive = _with_joins_if_divisible(path, text, as_written)
        if _flaws(recursive) < _flaws(flat):
            return recursive
    return flat


def _flaws(grammar: Grammar) -> tuple[int, int]:
    """How many counts it lacks, which would have it refused, and how many conflicts it has."""
    return len(list(counts_to_divide_by(grammar))), len(grammar.automaton.conflicts())


def _with_joins_if_divisible(path: Path, text: str, rewrites: Rewrites) -> Grammar:
    """With no count to divide `weight+ intercept` by, the parser can still tell the last number by what follows it."""
    joined = _compile(path, text, rewrites)
    # Only the joined grammar shows the lint that numbers take turns, and that is a fault either way.
    if not any(counts_to_divide_by(joined)) or any(turns_outside_rows(joined)):
        return joined
    # Two runs in a row are no conflict in the tables, though the first would take every number. Single numbers are.
    neighbours = frozenset(role for run in joined.rewritten.runs.values() for role in run.parts)
    with suppress(*loading.BUILD_ERRORS):
        apart = _compile(path, text, replace(rewrites, joins_free_numbers=False, one_by_one=neighbours))
        if len(apart.automaton.conflicts()) <= len(joined.automaton.conflicts()):
            return apart
    return joined


def _compile(path: Path, text: str, rewrites: Rewrites) -> Grammar:
    grammar = Grammar(path, text, rules.ROLES, rewrites)
    # What can follow a run is known only from the tables.
    if overrunning := grammar.overrunning():
        return Grammar(path, text, rules.ROLES, replace(rewrites, one_by_one=rewrites.one_by_one | overrunning))
    return grammar
