"""Has Lark read a grammar file and its imports, and turns the result into plain nodes.

Only this module uses the structures that Lark does not document for loading a grammar. It is also the only one that
knows the wording of Lark's errors, which carry their details nowhere else.
"""

import re
from collections.abc import Mapping
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import lark
from lark import Tree
from lark.exceptions import GrammarError, LarkError, UnexpectedInput
from lark.grammar import Symbol
from lark.lexer import Pattern, PatternStr
from lark.load_grammar import GrammarBuilder, PrepareLiterals, TerminalTreeToPattern, _parse_grammar

from ovoparse.syntax.grammar.ebnf import Alt, Default, Ebnf, Node, Ref, Repeat, Rule, Seq, Term, Times
from ovoparse.syntax.grammar.terminals import Terminal
from ovoparse.syntax.grammar.utf8 import in_bytes

LARKS_FOLDER = Path(lark.__file__).with_name("grammars")
"""Where `%import common` looks."""

BUILD_ERRORS = (LarkError, re.error, AssertionError, RecursionError, UnicodeError, OSError, ValueError, OverflowError)
"""What a faulty grammar can raise while it is loaded and compiled. Lark checks some things only by assertions."""

_TIMES = "times"
_DEFAULT = "default"
_MAX_RULES = 5000
"""A template that applies itself to a growing argument would make rules without end."""
_BOUNDS = {"?": (0, 1), "*": (0, None), "+": (1, None)}


# ---- Files


@cache
def builtin_folder() -> Path:
    """The shipped grammars: inside the package in a wheel, beside it in a checkout."""
    package = Path(__file__).parents[2]
    if (package / "grammars").is_dir():
        return package / "grammars"
    return package.parent / "grammars"


def find_import(importer: Path, relative_to: str | None, name: str) -> Path:
    """`%import .x` looks in `relative_to`; `%import x` among the shipped grammars, then beside `importer`."""
    if relative_to is not None:
        return Path(relative_to, name)
    shipped = builtin_folder() / name
    if shipped.exists():
        return shipped
    return importer.parent / name


def read_grammar(path: Path) -> str:
    # Some editors on Windows put a byte-order mark first.
    return path.read_text("utf-8-sig")


# ---- Lark's errors


class NotationError(NamedTuple):
    """Where a text leaves Lark's notation. `line` and `column` count from 1."""

    line: int
    column: int
    reason: str | None
    """Lark's diagnosis, where it has more to say than that the text is unexpected."""


def notation_error(text: str) -> NotationError | None:
    """The first syntax error of one file, whose imports are not followed."""
    try:
        _parse_grammar(text, "")  # type: ignore[no-untyped-call]
    except LarkError as error:
        # Lark raises a GrammarError while it handles its parser's, and only the latter has the place.
        cause = error if isinstance(error, UnexpectedInput) else error.__context__
        diagnosis = re.match(r"(?!Unexpected)(.*?), at line", str(error))
        return NotationError(
            line=max(getattr(cause, "line", 1), 1),
            column=max(getattr(cause, "column", 1), 1),
            reason=diagnosis[1] if diagnosis else None,
        )
    return None


class BuildFailure(NamedTuple):
    """What one of the `BUILD_ERRORS` says."""

    message: str
    name: str = ""
    """The rule or terminal that the message names."""
    quoted: str = ""
    """A piece of the grammar that the message quotes."""
    is_undefined_use: bool = False
    """A rule uses `name`, and nothing defines it."""
    is_unknown_name: bool = False
    """The same, or else a directive such as `%override` names what nothing defines."""
    rivals: tuple[str, ...] = ()
    """For a reduce/reduce conflict, the symbols of the rules that can end at one place."""


def describe_failure(error: BaseException) -> BuildFailure:
    message = str(error).strip()
    if message.startswith(("Reduce/Reduce", "Rules defined twice")):
        first_conflict = message.split("\n\nReduce")[0]
        rivals = re.findall(r"<(\w+) :", first_conflict) or ["start"]
        return BuildFailure(message, rivals=tuple(rivals))
    name = ""
    if named := re.search(r"'(?P<in_quotes>\w+)'|(?:rule|terminal|name) (?P<at_end>\w+)$", message):
        name = _plain_name(named["in_quotes"] or named["at_end"])
        if named["in_quotes"]:
            message = message.replace(named["in_quotes"], name)
    quoted = re.search(r'^/.*/|~-?[0-9]+\.\.-?[0-9]+|""|%ignore', message)
    return BuildFailure(
        message,
        name=name,
        quoted=quoted[0] if quoted else "",
        is_undefined_use="not defined" in message,
        is_unknown_name=any(words in message for words in ("not defined", "nonexisting", "wasn't defined")),
    )


# ---- From Lark's trees to plain nodes


def load(path: Path, text: str) -> Ebnf:
    """Raises one of the `BUILD_ERRORS` for a faulty grammar."""
    builder = _read_with_imports(path, text)
    converter = _Converter(builder)
    start = converter.start()
    ignored = converter.ignored()
    if not _skips_blanks(ignored):
        ignored = tuple(dict.fromkeys((*ignored, *_inherited_ignores(builder))))
    terminals = {key: terminal for terminal, key in converter.terminal_keys.items()}
    return Ebnf(start.key, converter.rules, terminals, ignored)


def _read_with_imports(path: Path, text: str) -> GrammarBuilder:
    def fetch(relative_to: object, name: str) -> tuple[str, str]:
        folder = relative_to if isinstance(relative_to, str) else None
        found = find_import(path, folder, name)
        return str(found), read_grammar(found)

    builder = GrammarBuilder(import_paths=[fetch])
    builder.load_grammar(text, str(path))
    builder.validate()
    return builder


def _skips_blanks(ignored: tuple[Terminal, ...]) -> bool:
    return any(terminal.takes(b" ") for terminal in ignored)


def _inherited_ignores(builder: GrammarBuilder) -> tuple[Terminal, ...]:
    """Lark does not hand `%ignore` down. A dialect that skips no blanks itself also ignores what its origin does."""
    inherited: tuple[Terminal, ...] = ()
    # Lark's own grammars are listed too, but not by a path.
    paths = [Path(name) for name in builder.used_files if isinstance(name, str)]
    for path in paths:
        text = read_grammar(path)
        if "%ignore" in text and not _skips_blanks(inherited):
            inherited += _Converter(_read_with_imports(path, text)).ignored()
    return inherited


def _plain_name(name: str) -> str:
    """A symbol's name without the prefix that an indirect import gives it: `_ovo__entry` is `_entry`."""
    last = name.rsplit("__", 1)[-1]
    if name.startswith("_") and not last.startswith("_"):
        return "_" + last
    return last


class _Use(NamedTuple):
    """A rule, or a template with its arguments. Each different use becomes one rule."""

    name: str
    arguments: tuple[Node, ...] = ()


class _Converter:
    """Converts the rules that can be reached, and gives each rule and terminal a key.

    Its `tree` parameters are Lark's trees of the grammar's text, and `bound` has a template's arguments by name.
    """

    def __init__(self, builder: GrammarBuilder) -> None:
        grammar: Any = builder.build()
        self._rule_definitions = {str(name): definition for name, *definition in grammar.rule_defs}
        self._terminal_definitions = dict(grammar.term_defs)
        self._ignored_names = grammar.ignore
        self.rules: dict[str, Rule] = {}
        self.terminal_keys: dict[Terminal, str] = {}
        self._terminals_by_name: dict[str, Terminal] = {}
        self._refs: dict[_Use, Ref] = {}
        self._nb_keys = 0

    def start(self) -> Ref:
        if "start" not in self._rule_definitions:
            raise GrammarError("the grammar has no rule named start")
        return self._rule(_Use("start"))

    def ignored(self) -> tuple[Terminal, ...]:
        return tuple(map(self._ignored_terminal, self._ignored_names))

    def _ignored_terminal(self, name: str) -> Terminal:
        """The lexer skips blanks a byte at a time, so a class of them, such as `[ \\u00a0]`, stays one of bytes."""
        terminal = self._named_terminal(name)
        tree, _ = self._terminal_definitions[name]
        pattern = _pattern(tree).to_regexp()
        if pattern.isascii():
            return terminal
        with suppress(re.error):
            bytewise = replace(terminal, regex=pattern.encode())
            if bytewise.alphabet <= bytewise.first_bytes | frozenset(b"\n"):
                return bytewise
        return terminal

    def _new_ref(self) -> Ref:
        self._nb_keys += 1
        return Ref(f"r{self._nb_keys - 1}")

    def _rule(self, use: _Use) -> Ref:
        if use in self._refs:
            return self._refs[use]
        parameters, tree, options = self._rule_definitions[use.name]
        if tree is None or len(parameters) != len(use.arguments):
            raise GrammarError(f"rule '{use.name}' has no definition that fits this use")
        if self._nb_keys > _MAX_RULES:
            raise GrammarError(f"template '{use.name}' never ends")
        # The key is known before the body is converted, since the body may use the rule itself.
        ref = self._refs[use] = self._new_ref()
        bound = dict(zip(parameters, use.arguments, strict=True))
        written = _plain_name(use.name)
        name = "" if written.startswith("_") else written
        if any(alternative.data == "alias" for alternative in tree.children):
            self.rules[ref.key] = Rule("", self._with_aliases(name, tree, bound), written, options.priority)
        else:
            self.rules[ref.key] = Rule(name, self._node(tree, bound), written, options.priority)
        return ref

    def _with_aliases(self, name: str, tree: Any, bound: Mapping[str, Node]) -> Alt:
        """An alias takes the place of the rule's name, so each becomes a rule, and the other alternatives one more."""
        choices = [self._node(choice, bound) for choice in tree.children if choice.data == "alias"]
        if others := [choice for choice in tree.children if choice.data != "alias"]:
            body = self._node(Tree("expansions", others), bound)
            choices.append(self._new_rule(name, body))
        return Alt(tuple(choices))

    def _new_rule(self, name: str, body: Node) -> Ref:
        ref = self._new_ref()
        self.rules[ref.key] = Rule(name, body, written=name)
        return ref

    def _node(self, tree: Any, bound: Mapping[str, Node]) -> Node:
        if isinstance(tree, Symbol):
            return self._symbol(tree, bound)
        match tree.data, tree.children:
            case "expansions" | "expansion" | "value", [only]:
                return self._node(only, bound)
            case "expansions", choices:
                return Alt(self._nodes(choices, bound))
            case "expansion", items:
                return Seq(self._nodes(items, bound))
            case "alias", [body, alias]:
                return self._new_rule(_plain_name(alias.name), self._node(body, bound))
            case "maybe", [item]:
                return Repeat(self._node(item, bound), least=0, most=1)
            case "expr", [item, operator, *limits]:
                least, most = _bounds(operator, limits)
                return Repeat(self._node(item, bound), least, most)
            case "template_usage", [template, *arguments]:
                if self._is_shared_default(template.name):
                    return self._default(arguments)
                return self._template(_Use(template.name, self._nodes(arguments, bound)))
        # What is left is a quoted text, a regular expression or a range of characters.
        pattern = _pattern(Tree("value", [tree]))
        return self._term(_terminal(pattern.value, pattern, priority=0))

    def _nodes(self, trees: list[Any], bound: Mapping[str, Node]) -> tuple[Node, ...]:
        return tuple(self._node(tree, bound) for tree in trees)

    def _symbol(self, symbol: Symbol, bound: Mapping[str, Node]) -> Node:
        if symbol.name in bound:
            return bound[symbol.name]
        if symbol.is_term:
            return self._term(self._named_terminal(symbol.name))
        return self._rule(_Use(symbol.name))

    def _template(self, use: _Use) -> Node:
        """`times` is no ordinary template: whatever its definition, it becomes a counted repetition."""
        if _plain_name(use.name) != _TIMES:
            return self._rule(use)
        item, *others = use.arguments
        counts = [_plain_name(known.name) for known, ref in self._refs.items() if [ref] == others]
        if not counts or counts[0].startswith("_"):
            message = f"'{_TIMES}' takes an item and the rule that reads its count, whose name has no _ in front"
            raise GrammarError(message)
        return Times(item, counts[0])

    def _is_shared_default(self, name: str) -> bool:
        """A grammar's own template of that name reads something, and the shared one does not."""
        if _plain_name(name) != _DEFAULT:
            return False
        _, body, _ = self._rule_definitions[name]
        return not any(choice.children for choice in body.children)

    def _default(self, arguments: list[Any]) -> Ref:
        """Its arguments are not converted, since naming a rule here does not let a file state it."""
        rule, text = (argument.children[0] for argument in arguments)
        is_rule = isinstance(rule, Symbol) and not rule.is_term
        pattern = _pattern(Tree("value", [text])) if isinstance(text, Tree) and text.data == "literal" else None
        if not is_rule or not isinstance(pattern, PatternStr):
            raise GrammarError(f"'{_DEFAULT}' takes a rule and its text in quotes, as in {Default('coef0', '1')}")
        default = Default(_plain_name(rule.name), pattern.value)
        use = _Use(str(default))
        if use not in self._refs:
            ref = self._refs[use] = self._new_ref()
            # No other rule can have this name, since `_plain_name` leaves no double underscore.
            self.rules[ref.key] = Rule(f"{_DEFAULT}__{ref.key}", Seq(()), written=_DEFAULT, default=default)
        return self._refs[use]

    def _named_terminal(self, name: str) -> Terminal:
        if name not in self._terminals_by_name:
            tree, priority = self._terminal_definitions[name]
            if tree is None:
                raise GrammarError(f"terminal '{name}' is declared, but nothing defines it")
            self._terminals_by_name[name] = _terminal(_plain_name(name), _pattern(tree), priority)
        return self._terminals_by_name[name]

    def _term(self, terminal: Terminal) -> Term:
        new_key = f"T{len(self.terminal_keys)}"
        return Term(self.terminal_keys.setdefault(terminal, new_key))


def _bounds(operator: str, limits: list[str]) -> tuple[int, int | None]:
    """The least and the most repetitions of `?`, `*`, `+`, `~3` or `~2..5`."""
    if not limits:
        return _BOUNDS[operator]
    least, most = int(limits[0]), int(limits[-1])
    if not 0 <= least <= most:
        raise GrammarError(f"the range ~{least}..{most} is empty")
    return least, most


def _pattern(tree: Any) -> Pattern:
    # The transformers work in place, and terminals that use each other share their trees.
    pattern: Pattern = (PrepareLiterals() * TerminalTreeToPattern()).transform(deepcopy(tree))
    return pattern


def _terminal(name: str, pattern: Pattern, priority: int) -> Terminal:
    """A terminal that is written inside a rule has its own text for a `name`."""
    string = pattern.value.encode() if isinstance(pattern, PatternStr) else None
    is_hidden = name.startswith("_") and name.isidentifier()
    terminal = Terminal(
        name,
        regex=in_bytes(pattern.to_regexp()),
        priority=priority,
        is_literal=string is not None or is_hidden,
        string=string,
    )
    if not string and terminal.takes(b""):
        raise GrammarError(_empty_match_message(name, pattern))
    return terminal


def _empty_match_message(name: str, pattern: Pattern) -> str:
    if not pattern.value:
        return "%ignore needs a terminal"
    # Lark makes up the name `__IGNORE_0` for a pattern that stands after `%ignore`.
    if name.isidentifier() and "IGNORE_" not in name:
        return f"terminal '{name}' can match empty text"
    return f"/{pattern.value}/ can match empty text"
