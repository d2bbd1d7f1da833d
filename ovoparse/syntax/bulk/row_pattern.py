"""Writes the RE2 pattern of a flattened row, with blanks where the scanner would need or allow them."""

from collections.abc import Mapping

from ovoparse.syntax.grammar import regexes
from ovoparse.syntax.grammar.ebnf import Alt, Node, Repeat, Seq, Term, Terminal
from ovoparse.syntax.grammar.regexes import NotPlain, byte_class
from ovoparse.syntax.parser.lexer import WORD_BYTES

CONTROLS = frozenset(range(33))
_MAX_PATTERN = 20_000

_Ways = dict[str, str]
"""Patterns by how they end: `free`, in a `word`, or `tight` (no blank may follow)."""


def row_pattern(body: Node, terminals: Mapping[str, Terminal], blanks: frozenset[int]) -> tuple[str, list[bytes]]:
    """The pattern of the row without its end, and of one pass of each repetition in it."""
    writer = _PatternWriter(terminals, blanks)
    return _either(list(writer.ways(body, "free").values())), writer.loops


def _either(patterns: list[str]) -> str:
    if sum(map(len, patterns)) > _MAX_PATTERN:
        raise NotPlain("it has too many optional parts")
    return patterns[0] if len(patterns) == 1 else f"(?:{'|'.join(patterns)})"


class _PatternWriter:
    def __init__(self, terminals: Mapping[str, Terminal], blanks: frozenset[int]) -> None:
        self._terminals, self._blanks = terminals, blanks
        self.loops: list[bytes] = []

    def ways(self, node: Node, before: str) -> _Ways:
        match node:
            case Term(key):
                return self._lexeme(self._terminals[key], before)
            case Seq(items):
                ways = {before: ""}
                for item in items:
                    ways = self._then(ways, item)
                return ways
            case Alt(items):
                return _merge([pair for item in items for pair in self.ways(item, before).items()])
            case Repeat(item, least, None):
                ways = self.ways(item, before)
                if least == 0:
                    return _merge([(before, ""), *self._star(ways, item).items()])
                return self._star(ways, item)
            case Repeat(item, least, int(most)):
                if most > 8:
                    return self._fixed(item, least, most, before)
                return self.ways(Seq((item,) * least + (Alt((item, Seq(()))),) * (most - least)), before)
        raise TypeError(node)

    def _fixed(self, item: Node, least: int, most: int, before: str) -> _Ways:
        ways = self.ways(item, before)
        more = {end: self.ways(item, end).get(end) for end in ways}
        bounds = regexes.times(max(least, 1) - 1, most - 1)
        return {end: f"{ways[end]}(?:{again}){bounds}" for end, again in more.items() if again}

    def _then(self, ways: _Ways, item: Node) -> _Ways:
        return _merge([(end, head + tail) for was, head in ways.items() for end, tail in self.ways(item, was).items()])

    def _star(self, ways: _Ways, item: Node) -> _Ways:
        """`ways`, then the item any number of times: the closure over the kinds of ending."""
        ends = sorted({end for was in ("free", "word") for end in self.ways(item, was)})
        paths = {(was, end): way for was in ends for end, way in self.ways(item, was).items()}
        if one_pass := paths.get(("word", "word")):
            self.loops.append(one_pass.encode())
        paths |= {("", end): way for end, way in ways.items()}
        for via in ends:
            loop = f"(?:{paths[via, via]})*" if (via, via) in paths else ""
            into = {was: way + loop for (was, end), way in paths.items() if end == via}
            out = {end: way for (was, end), way in paths.items() if was == via and end != via}
            paths |= {(was, via): way for was, way in into.items()}
            paths |= {(via, end): loop + way for end, way in out.items()}
            for was in into.keys() - {via}:
                for end, tail in out.items():
                    paths[was, end] = _either([into[was] + tail, *filter(None, [paths.get((was, end))])])
        return {end: way for (was, end), way in paths.items() if not was}

    def _lexeme(self, terminal: Terminal, before: str) -> _Ways:
        if terminal.is_literal and (mark := terminal.literal):
            text = "".join(byte_class([byte]) for byte in mark)
            opens_word, is_word = (mark[0] in WORD_BYTES - {46}, mark[-1] in WORD_BYTES and bool(terminal.string))
        else:
            text, opens_word, is_word = regexes.explicit(terminal.parts, CONTROLS), True, True
        apart = before == "word" and opens_word
        tight = before == "tight" or terminal.no_space_before
        if apart and tight:
            return {}
        lead = "" if tight else byte_class(self._blanks) + ("+" if apart else "*")
        return {"tight" if terminal.no_space_after else "word" if is_word else "free": lead + text}


def _merge(pairs: list[tuple[str, str]]) -> _Ways:
    return {end: _either([way for other, way in pairs if other == end]) for end in dict(pairs)}
