"""Has Lark read a grammar file and its imports, and turns the result into plain nodes."""

from collections.abc import Mapping
from copy import deepcopy
from functools import cache
from pathlib import Path
from typing import Any

from lark import Tree
from lark.exceptions import GrammarError
from lark.grammar import Symbol
from lark.lexer import Pattern, PatternStr
from lark.load_grammar import GrammarBuilder, PrepareLiterals, TerminalTreeToPattern, _parse_grammar

from ovoparse.syntax.grammar.ebnf import Alt, Ebnf, Node, Ref, Repeat, Rule, Seq, Term, Terminal, Times

TIMES = "times"
_MAX_RULES = 5000


@cache
def builtin_folder() -> Path:
    """The shipped grammars: inside the package in a wheel, beside it in a checkout."""
    package = Path(__file__).parents[2]
    return package / "grammars" if (package / "grammars").is_dir() else package.parent / "grammars"


def find_import(importer: Path, relative_to: str | None, name: str) -> Path:
    """`%import .x` looks beside the importing file; `%import x` among the shipped grammars first."""
    if relative_to is not None:
        return Path(relative_to, name)
    return builtin_folder() / name if (builtin_folder() / name).exists() else importer.parent / name


def read_grammar(path: Path) -> str:
    return path.read_text("utf-8-sig")


def check_syntax(text: str) -> None:
    _parse_grammar(text, "")  # type: ignore[no-untyped-call]


def build(path: Path, text: str) -> Any:
    """Lark's own reading of a grammar. Its faults are raised as Lark raises them."""

    def fetch(relative_to: object, name: str) -> tuple[str, str]:
        found = find_import(path, relative_to if isinstance(relative_to, str) else None, name)
        return str(found), read_grammar(found)

    builder = GrammarBuilder(import_paths=[fetch])
    builder.load_grammar(text, str(path))
    builder.validate()
    return builder


def plain_name(name: str) -> str:
    """A symbol's name without the prefix that an indirect import gives it."""
    last = name.rsplit("__", 1)[-1]
    return "_" + last if name.startswith("_") and not last.startswith("_") else last


def load(path: Path, text: str) -> Ebnf:
    builder = build(path, text)
    nodes = _Nodes(builder.build())
    if "start" not in nodes.definitions:
        raise GrammarError("the grammar has no rule named start")
    start = nodes.rule("start", ()).key
    ignored = nodes.ignored()
    if not any(terminal.takes(b" ") for terminal in ignored):
        ignored = tuple(dict.fromkeys((*ignored, *_inherited_ignores(builder))))
    return Ebnf(start, nodes.rules, {key: terminal for terminal, key in nodes.keys.items()}, ignored)


def _inherited_ignores(builder: Any) -> tuple[Terminal, ...]:
    """Lark does not hand `%ignore` down. A dialect that skips no blanks itself also ignores what its origin does."""
    found: tuple[Terminal, ...] = ()
    for name in builder.used_files:
        text = read_grammar(Path(name)) if isinstance(name, str) else ""
        if "%ignore" in text and not any(terminal.takes(b" ") for terminal in found):
            found += _Nodes(build(Path(name), text).build()).ignored()
    return found


class _Nodes:
    """Converts the rules that can be reached, and gives each rule and terminal a key."""

    def __init__(self, grammar: Any) -> None:
        self.grammar = grammar
        self.definitions = {str(name): rest for name, *rest in grammar.rule_defs}
        self.rules: dict[str, Rule] = {}
        self.keys: dict[Terminal, str] = {}
        self._terminals = dict(grammar.term_defs)
        self._named: dict[str, Terminal] = {}
        self._made: dict[tuple[str, tuple[Node, ...]], Ref] = {}

    def ignored(self) -> tuple[Terminal, ...]:
        return tuple(map(self._named_terminal, self.grammar.ignore))

    def rule(self, name: str, arguments: tuple[Node, ...]) -> Ref:
        if (name, arguments) in self._made:
            return self._made[name, arguments]
        parameters, tree, options = self.definitions[name]
        if tree is None or len(parameters) != len(arguments):
            raise GrammarError(f"rule '{name}' has no definition that fits this use")
        if len(self._made) > _MAX_RULES:
            raise GrammarError(f"template '{name}' never ends")
        ref = self._made[name, arguments] = Ref(f"r{len(self._made)}")
        bound = dict(zip(parameters, arguments, strict=True))
        written = plain_name(name)
        shown = "" if written.startswith("_") else written
        plain = [option for option in tree.children if option.data != "alias"]
        renamed = [option for option in tree.children if option.data == "alias"]
        if not renamed:
            self.rules[ref.key] = Rule(shown, self._node(tree, bound), written, options.priority)
            return ref
        # An alias takes the place of the rule's name, so each becomes a rule of its own.
        choices = [self._node(option, bound) for option in renamed]
        if plain:
            choices.append(self._extra(shown, self._node(Tree("expansions", plain), bound)))
        self.rules[ref.key] = Rule("", Alt(tuple(choices)), written, options.priority)
        return ref

    def _extra(self, name: str, body: Node) -> Ref:
        ref = self._made[f" {len(self._made)}", ()] = Ref(f"r{len(self._made)}")
        self.rules[ref.key] = Rule(name, body, name)
        return ref

    def _node(self, tree: Any, bound: Mapping[str, Node]) -> Node:
        if isinstance(tree, Symbol):
            if tree.name in bound:
                return bound[tree.name]
            return self._term(self._named_terminal(tree.name)) if tree.is_term else self.rule(tree.name, ())
        first = tree.children[0] if tree.children else None
        match tree.data:
            case "expansions" | "expansion":
                items = tuple(self._node(child, bound) for child in tree.children)
                return items[0] if len(items) == 1 else Alt(items) if tree.data == "expansions" else Seq(items)
            case "alias":
                return self._extra(plain_name(tree.children[1].name), self._node(first, bound))
            case "maybe":
                return Repeat(self._node(first, bound), 0, 1)
            case "expr":
                sign, *limits = tree.children[1:]
                signs = {"?": (0, 1), "*": (0, None), "+": (1, None)}
                least, most = (int(limits[0]), int(limits[-1])) if limits else signs[sign]
                if most is not None and not 0 <= least <= most:
                    raise GrammarError(f"the range ~{least}..{most} is empty")
                return Repeat(self._node(first, bound), least, most)
            case "template_usage":
                arguments = tuple(self._node(child, bound) for child in tree.children[1:])
                return self._template(tree.children[0].name, arguments)
            case "value":
                return self._node(first, bound)
        pattern = _pattern(Tree("value", [tree]))
        return self._term(_terminal(pattern.value, pattern, 0))

    def _template(self, name: str, arguments: tuple[Node, ...]) -> Node:
        if plain_name(name) != TIMES:
            return self.rule(name, arguments)
        counts = [plain_name(name) for (name, _), ref in self._made.items() if (ref,) == arguments[1:]]
        if not counts or counts[0].startswith("_"):
            raise GrammarError(
                f"'{TIMES}' takes an item and the rule that reads its count, whose name has no _ in front"
            )
        return Times(arguments[0], counts[0])

    def _named_terminal(self, name: str) -> Terminal:
        if name not in self._named:
            tree, priority = self._terminals[name]
            if tree is None:
                raise GrammarError(f"terminal '{name}' is declared, but nothing defines it")
            self._named[name] = _terminal(plain_name(name), _pattern(tree), priority)
        return self._named[name]

    def _term(self, terminal: Terminal) -> Term:
        return Term(self.keys.setdefault(terminal, f"T{len(self.keys)}"))


def _pattern(tree: Any) -> Pattern:
    pattern: Pattern = (PrepareLiterals() * TerminalTreeToPattern()).transform(deepcopy(tree))
    return pattern


def _terminal(name: str, pattern: Pattern, priority: int) -> Terminal:
    string = pattern.value.encode() if isinstance(pattern, PatternStr) else None
    is_literal = string is not None or (name.startswith("_") and name.isidentifier())
    terminal = Terminal(name, pattern.to_regexp().encode(), priority, is_literal, string)
    if not string and terminal.takes(b""):
        what = f"terminal '{name}'" if name.isidentifier() and "IGNORE_" not in name else f"/{pattern.value}/"
        raise GrammarError(f"{what} can match empty text" if pattern.value else "%ignore needs a terminal")
    return terminal
