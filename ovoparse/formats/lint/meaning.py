"""Checks that a grammar uses the vocabulary as the shared transformer understands it."""

from collections.abc import Callable, Iterator, Mapping

from ovoparse.ast import vocabulary
from ovoparse.ast.vocabulary import Convention
from ovoparse.checks.kernels import parameters_of
from ovoparse.diagnostics import Code, Repair, Report
from ovoparse.diagnostics.wording import listed, nearest
from ovoparse.formats import rules, spelling
from ovoparse.formats.lint.text import GrammarText
from ovoparse.syntax.compiled import Grammar
from ovoparse.syntax.grammar.ebnf import JOINED, Alt, Ebnf, Node, Ref, Repeat, Seq, Term, Times

_VALUES = frozenset(rules.ROLES.titles) - frozenset(vocabulary.ROWS)
"""The rules that hold one value."""
_TEXTS = ("class_name", "comment", "custom")
_HARMLESS = frozenset({"qid", "sid", "cost", "comment", "kernel_id", "low", "high"})
"""Everyday words: where they have no meaning, no other was intended."""
_IN_ROWS = {
    "support_vector": ("coefficient", "value", "index", "number", "class_name"),
    "weight_vector": ("value", "index", "number", "class_name", "intercept"),
    "example": ("value", "index", "number", "target", "label", "class_name", "coefficient"),
    "feature_range": ("index", "low", "high"),
}
_OF_WEIGHTS = (
    "bias",
    Convention.WEIGHTS_BY_CLASS,
    Convention.WEIGHTS_FOR_BOTH_CLASSES,
    Convention.HIGHEST_SCORE_WINS,
    "logistic",
)
_ADVICE = {
    ("support_vector", "target"): "a coefficient must have its sign; a class is class_name",
    ("support_vector", "label"): "a class is class_name",
    ("support_vector", "weight"): "a support vector's weight is its coefficient",
    ("weight_vector", "weight"): "the numbers of a weight_vector are each a value",
    ("example", "weight"): "an example's weight is its cost",
    ("weight_vector", "bias"): "a number that is added is an intercept",
    ("", "label"): "a class is class_name",
}
_MANY = 6

Fault = tuple[str, str, str, str]
"""The name at fault, the rule in which it is, the message, and advice."""


def check_meaning(text: GrammarText, grammar: Grammar, report: Report) -> None:
    """Each kind of fault is looked for only without those before it, from which it would follow."""
    ebnf = grammar.written
    check_names(text, ebnf, report)
    of_rules = _values(ebnf), _without_values(ebnf), _places(ebnf), _rows(grammar), _placeholders(ebnf)
    for faults in (
        _empty_fields(ebnf),
        *of_rules,
        _turns(grammar),
        _choices(ebnf),
        _unused(text, ebnf),
    ):
        for name, inside, message, advice in () if report.errors else faults:
            report.add(Code.GRAMMAR_MISUSE, text.span(name, inside=inside), message, help=advice or None)
    noun = {"data": "a data format", "model": "a model", "ranges": "a range file"}[spelling.kind_of(ebnf)]
    for place, what in () if report.errors else _lacks(grammar):
        report.add(Code.GRAMMAR_INCOMPLETE, text.span(place), f"{noun} needs {what}, and the grammar has none")
    for name, _, message, advice in () if report.errors else _doubts(grammar):
        report.add(Code.GRAMMAR_MISUSE, text.span(name), message, severity="warning", help=advice or None)


def check_names(text: GrammarText, ebnf: Ebnf, report: Report) -> None:
    absent = [name for name in rules.NAMES - ebnf.names - {"kernel"} if len(name) >= 5]
    for name in sorted(ebnf.names - rules.NAMES):
        right = nearest(name, absent)
        if not right or vocabulary.LISTS.get(right) in ebnf.names or not text.mentions(name):
            continue
        # A rule that is built from the vocabulary is no slip for a single value.
        if right not in _VALUES or not _inside(ebnf, name) & rules.NAMES:
            report.add(
                Code.GRAMMAR_NAME,
                text.span(name),
                f"{name} means nothing to ovoparse; did you mean {right}?",
                severity="error" if len(right) >= 8 else "warning",
                help=f"if it is meant to have no meaning, call it _{name}",
                repair=Repair(f"write {right} here and wherever it is used", text.span(name), right),
            )


def ignored_rules(ebnf: Ebnf) -> list[str]:
    """The rules that read a number of which nothing is made."""
    counts = {node.count for node in ebnf.walk(Ref(ebnf.start)) if isinstance(node, Times)}
    return [
        name
        for name in sorted(ebnf.names - rules.NAMES - counts)
        if not name.startswith(vocabulary.UNSUPPORTED)
        and not _inside(ebnf, name)
        and any(terminal.is_number for terminal in ebnf.terminals_in(name))
        and not any(name in _inside(ebnf, holder) for holder in ebnf.names & _VALUES)
    ]


def _bodies(ebnf: Ebnf, name: str) -> list[Node]:
    return [rule.body for rule in ebnf.rules.values() if rule.name == name]


def _reached(ebnf: Ebnf, node: Node, stops: Mapping[str, object] | frozenset[str] = frozenset()) -> set[str]:
    """The names of the rules that a node leads to, but for what is inside those named in `stops`."""
    skipped = [key for key, rule in ebnf.rules.items() if rule.name in stops]
    return {ebnf.rules[inner.key].name for inner in ebnf.walk(node, skipped) if isinstance(inner, Ref)} - {""}


def _inside(ebnf: Ebnf, name: str) -> set[str]:
    return {inner for body in _bodies(ebnf, name) for inner in _reached(ebnf, body)}


def _sums(ebnf: Ebnf, node: Node, weigh: Callable[[Node], int]) -> set[int]:
    """What the weights of the rules and terminals in one text of a node can sum to, up to `_MANY` either way."""
    known: dict[str, set[int]] = {}

    def add(left: set[int], right: set[int]) -> set[int]:
        return {max(-_MANY, min(_MANY, one + other)) for one in left for other in right}

    def sums(node: Node) -> set[int]:
        found = {weigh(node) if isinstance(node, Ref | Term) else 0}
        match node:
            case Ref(key) if found == {0}:
                if key not in known:
                    known[key] = {0}
                    known[key] = sums(ebnf.rules[key].body)
                return known[key]
            case Alt(items):
                return set().union(*map(sums, items))
            case Seq(items):
                for item in items:
                    found = add(found, sums(item))
            case Repeat(item) | Times(item):
                least, most = (node.least, node.most) if isinstance(node, Repeat) else (0, None)
                once = sums(item)
                for turn in range(min(_MANY if most is None else most, _MANY)):
                    found = add(found, once if turn < least else once | {0})
        return found

    return sums(node)


def _tally(ebnf: Ebnf, node: Node, **weights: int) -> set[int]:
    return _sums(ebnf, node, lambda part: weights.get(ebnf.rules[part.key].name, 0) if isinstance(part, Ref) else 0)


def _tally_in(ebnf: Ebnf, name: str, **weights: int) -> set[int]:
    return _tally(ebnf, Alt(tuple(_bodies(ebnf, name))), **weights)


def _values(ebnf: Ebnf) -> Iterator[Fault]:
    """A rule for a value gives its last token that is no keyword or mark, so it must have no other."""
    for name in sorted(ebnf.names & _VALUES - _HARMLESS):
        body, is_text = Alt(tuple(_bodies(ebnf, name))), name in _TEXTS

        def is_value(node: Node, is_text: bool = is_text) -> bool:
            terminal = ebnf.terminals[node.key] if isinstance(node, Term) else None
            digits = terminal is not None and not terminal.alphabet.isdisjoint(b"0123456789")
            return terminal is not None and not terminal.is_literal and (is_text or digits)

        marks = [ebnf.terminals[node.key] for node in ebnf.walk(body) if isinstance(node, Term) and not is_value(node)]
        counts = _sums(ebnf, body, is_value)
        if nested := sorted(_inside(ebnf, name) & _VALUES):
            advice = f"use a terminal there, or call the inner rule _{nested[0]}"
            yield nested[0], name, f"{nested[0]} has a meaning of its own, and cannot be a part of {name}", advice
        elif max(counts) > 1:
            advice = f"repeat the rule, as in {name}+, or make the pieces one terminal; and put other text outside it"
            yield name, "", f"{name} is one value, but this rule can read several", advice
        elif not is_text and any(mark.takes(b"-") for mark in marks):
            yield name, "", f"the minus sign is not a part of the number that {name} reads", "ovoparse's NUMBER has one"
        elif 0 in counts and not is_text:
            advice = 'a "quoted" text or a terminal that starts with _ has no value; a choice of numbers is /0|1/'
            yield name, "", f"{name} is a number, but this rule can end without reading one", advice
        elif 0 in counts and any(name in _inside(ebnf, row) for row in vocabulary.ROWS):
            yield name, "", f"in a row, {name} must be a terminal with a value", "a choice of words is /cat|dog/"
        elif not is_text and any(t.takes(b"1,000.5") and t.is_number for t in ebnf.terminals_in(name)):
            yield name, "", f"{name} can have a comma and a point, but a comma in a number is its decimal mark", ""


def _value_counts(ebnf: Ebnf, name: str) -> set[int]:
    body = Alt(tuple(_bodies(ebnf, name)))
    return _sums(ebnf, body, lambda node: isinstance(node, Term) and ebnf.terminals[node.key].has_value)


def optional_fields(ebnf: Ebnf) -> frozenset[str]:
    """The fields of a row whose rules can end without a number."""
    in_rows = {name for row in ebnf.names & vocabulary.ROWS.keys() for name in _inside(ebnf, row)}
    return frozenset(name for name in in_rows & _HARMLESS - {*_TEXTS} if 0 in _value_counts(ebnf, name))


def _empty_fields(ebnf: Ebnf) -> Iterator[Fault]:
    for name in sorted(optional_fields(ebnf)):
        most = max(_value_counts(ebnf, name))
        if most > 1 or (most == 0 and name in ("low", "high") and "feature_range" in ebnf.names):
            advice = _or_rename('a "quoted" text or a terminal that starts with _ has no value', name)
            yield name, "", f"{name} is a number, but this rule can end without reading one", advice


def _doubts(grammar: Grammar) -> Iterator[Fault]:
    yield from _idle_counts(grammar)
    for name in sorted(optional_fields(grammar.written)):
        yield name, "", f"this rule can end without reading a number; such a row has no {name}", ""


def _idle_counts(grammar: Grammar) -> Iterator[Fault]:
    """A count with nothing to count would be read and never checked."""
    ebnf = grammar.written
    for name in sorted(grammar.rewritten.lost_counts):
        advice = "repeat those by a count too, or put a keyword between them"
        yield name, "", f"{name} cannot be checked, since nothing ends the numbers before those that it counts", advice
    names, kind = ebnf.names, spelling.kind_of(ebnf)
    repeating = {node.count for node in ebnf.walk(Ref(ebnf.start)) if isinstance(node, Times)}
    has_vectors = kind == "model" and not names & {"weight", "weight_vector"}
    rules = {
        "nb_ins": (kind != "ranges", "the features of a model or of data"),
        "nb_classes": (kind == "model", "the classes of a model"),
        "nb_svs": (has_vectors, "support vectors"),
        "class_size": (has_vectors, "support vectors"),
        "nb_svs_plus_one": (has_vectors and "nb_svs" not in names, "support vectors, in a grammar without nb_svs"),
        "highest_index": (
            kind == "model" and "index" in names and "nb_ins" not in names,
            "the features of a model with sparse rows, in a grammar without nb_ins",
        ),
        "nb_examples": (kind == "data", "the examples of a data file"),
        "nb_labels": (kind == "data" and "label" in names, "the labels of multi-label data"),
    }
    for name, (is_checked, counts) in rules.items():
        if name in names - repeating and not is_checked:
            yield name, "", f"{name} would not be checked here: it counts only {counts}", _or_rename("", name)


def _without_values(ebnf: Ebnf) -> Iterator[Fault]:
    """Lists and conventions take no value from a token."""
    for name in sorted(ebnf.names & {*vocabulary.LISTS, *tuple(vocabulary.Convention)}):
        if _inside(ebnf, name) & _VALUES:
            continue
        terminals = [terminal for terminal in ebnf.terminals_in(name) if not terminal.is_comment]
        if (item := vocabulary.LISTS.get(name)) and terminals:
            yield name, "", f"{name} only heads a list, and has no {item} in it", f"give each item the rule {item}"
        elif any(terminal.takes(b"0") and terminal.takes(b"1") for terminal in terminals):
            advice = f'choose by the text, as in `("0" | "1" {name})`'
            yield name, "", f"{name} would hold whatever value this rule reads", advice


def _places(ebnf: Ebnf) -> Iterator[Fault]:
    names, kind = ebnf.names, spelling.kind_of(ebnf)
    rows = sorted(names & vocabulary.ROWS.keys())
    for row in rows:
        if row not in _IN_ROWS:
            yield row, "", f"{row} is a row of mySVM's own", "a row is " + listed(list(_IN_ROWS))
            return
        if len(rows) > 1:
            yield row, "", f"a grammar has one kind of row, and this has {listed(rows, 'and')}", ""
            return
        foreign = _inside(ebnf, row) & rules.NAMES - _HARMLESS - {*_IN_ROWS[row], *vocabulary.LISTS}
        for name in sorted(foreign):
            advice = _ADVICE.get((row, name), f"a {row} can hold {listed(_IN_ROWS[row], 'and')}")
            yield name, row, f"{name} means nothing inside {row}", _or_rename(advice, name)
        if foreign:
            return
    free = _reached(ebnf, Ref(ebnf.start), vocabulary.ROWS)
    in_rows = _inside(ebnf, rows[0]) if rows else set()
    stray = {"index", "target", "label", *(("bound", "target_bound") if kind != "ranges" else ())}
    stray |= {"value", "number", "weight"} if rows else {"value", "number"} if "weight" in names else set()
    stray |= in_rows & {"coefficient", "intercept"}
    if names & {"weight", "weight_vector"}:
        stray |= {"coefficient", *rules.KERNELS} - {"linear"}
    if rows == ["example"]:
        stray |= {"intercept", "coefficient"} | ({"class_name"} if not in_rows & {"class_name", "target"} else set())
    for name in sorted(free & stray):
        where = f"outside {rows[0]}" if rows else "in a model of weights" if "weight" in names else "outside a row"
        where = "in a model of weights" if name in rules.KERNELS else where
        advice = _ADVICE.get(("", name), "sparse weights are a weight_vector row" * (name == "index" and not rows))
        yield name, "", f"{name} means nothing {where}", _or_rename(advice, name)


def _or_rename(advice: str, name: str) -> str:
    return f"{advice}; " * bool(advice) + f"to read it without that meaning, call it _{name}"


def _rows(grammar: Grammar) -> Iterator[Fault]:
    ebnf = grammar.written
    for row in sorted(ebnf.names & _IN_ROWS.keys() - {"feature_range"}):
        inside = _inside(ebnf, row)
        if "index" in inside and (_tally_in(ebnf, row, index=1, value=-1) != {0} or JOINED in inside):
            yield row, "", f"in a {row} with indices, each index needs one value and each value one index", ""
        elif JOINED in inside and (mixed := sorted(inside & {"value", "coefficient"})):
            yield mixed[0], row, f"number stands for all the numbers of a {row}, so it can have no {mixed[0]} too", ""
        for name in ("class_name", "target", "intercept"):
            if max(_tally_in(ebnf, row, **{name: 1})) > 1:
                yield name, row, f"a {row} has one {name}, but this rule can read several", ""
        if "label" in inside and max(_tally_in(ebnf, row, label=1)) == 1:
            advice = "a single number is a target, and a word is a class_name"
            yield "label", row, "label is one of a list of labels, but this rule reads just one", advice
        many = row == "support_vector" and (JOINED in inside or max(_tally_in(ebnf, row, coefficient=1)) > 1)
        if many and Convention.INDICES_IN_ANY_ORDER in ebnf.names:
            yield Convention.INDICES_IN_ANY_ORDER, "", "indices_in_any_order needs rows with one coefficient", ""
    joined = [*grammar.rewritten.parts.values(), *(run.parts for run in grammar.rewritten.runs.values())]
    for parts in (parts for parts in joined if len(set(parts)) < len(parts)):
        yield parts[0], "", f"nothing tells {' from '.join(parts)} where they stand side by side", "join equal ones"


def _passes(ebnf: Ebnf, node: Node) -> Iterator[Node]:
    """What each repetition in a node repeats, with a choice taken apart."""
    for inner in ebnf.walk(node):
        waiting = [inner.item] if isinstance(inner, Times) or (isinstance(inner, Repeat) and inner.most != 1) else []
        while waiting:
            match item := waiting.pop():
                case Ref(key) if ebnf.rules[key].name not in _VALUES and not ebnf.is_recursive(key):
                    waiting.append(ebnf.rules[key].body)
                case Alt(items):
                    waiting += items
                case _:
                    yield item


def _placeholders(ebnf: Ebnf) -> Iterator[Fault]:
    """A dense row's values are known by their place, which a gap would shift."""
    for row in (row for row in _IN_ROWS if row in ebnf.names and "index" not in ebnf.names):
        for item in _passes(ebnf, Alt(tuple(_bodies(ebnf, row)))):
            terminals = [ebnf.terminals[node.key] for node in ebnf.walk(item) if isinstance(node, Term)]
            only_parts = all(t.is_newline or t.is_comment or t.literal in (b",", b";", b" ", b"\t") for t in terminals)
            if not only_parts and 0 in _tally(ebnf, item, **dict.fromkeys(_VALUES, 1)):
                advice = "every value must be written out; or give each its index"
                yield row, "", f"a field of this {row} can be without a value, which would shift the others", advice
                break


def _turns(grammar: Grammar) -> Iterator[Fault]:
    """The free numbers of one role are taken as one block."""
    ebnf = grammar.written
    if ebnf.names & _IN_ROWS.keys():
        return
    row = "weight_vector, with a value for each weight" if "weight" in ebnf.names else "support_vector"
    rivals = [("coefficient", "value"), *(run.parts[:2] for run in grammar.rewritten.runs.values() if run.parts)]
    rivals += [("weight", "class_name")] * (Convention.WEIGHTS_BY_CLASS not in ebnf.names)
    for one, other in dict.fromkeys(rivals):
        if any({one, other} <= _reached(ebnf, item) for item in _passes(ebnf, Ref(ebnf.start))):
            yield one, "", f"{one} takes turns with {other} here, but outside a row", f"call what repeats a {row}"


def _choices(ebnf: Ebnf) -> Iterator[Fault]:
    names = ebnf.names
    refusals = [name for name in names if name.startswith(vocabulary.UNSUPPORTED)]
    for group, kinds in (("kernel", rules.KERNELS), ("task", vocabulary.TASKS)):
        if group in names and 0 in _tally_in(ebnf, group, **dict.fromkeys([*kinds, *refusals], 1)):
            advice = f'give each choice its rule, such as `{kinds[1]}: "…"`; the rules are {listed(kinds, "and")}'
            yield group, "", f"{group} can be read without saying which {group} it is", advice
    for kind in sorted(names & {*rules.KERNELS} - {"user_kernel"}):
        for name in sorted(_inside(ebnf, kind) & {*rules.KERNEL_PARAMETERS} - {*parameters_of(kind)}):
            has = listed(parameters_of(kind), "and") or "no parameters"
            yield name, kind, f"the {kind} kernel has no {name}", _or_rename(f"it has {has}", name)
    if "factor" in names and "user_kernel" not in names:
        yield "factor", "", "factor belongs to user_kernel", "the factor of polynomial and sigmoid is gamma"
    if "precomputed" in names and "index" not in names:
        yield "precomputed", "", "the support vectors of a precomputed kernel are rows with the one pair 0:n", ""
    for name in (name for name in _OF_WEIGHTS if name in names):
        if "weight" not in names and (name in ("bias", Convention.WEIGHTS_BY_CLASS) or "weight_vector" not in names):
            advice = "a number that is added is an intercept" * (name == "bias")
            yield name, "", f"{name} belongs to a model of weight numbers", advice
        elif name == "bias" and not names & {"intercept", Convention.BIAS_IS_AN_INPUT}:
            advice = "a number that is added is an intercept; if an input is meant, use the convention bias_is_an_input"
            yield name, "", "bias is the value of one more input, which has weights of its own", advice


def _unused(text: GrammarText, ebnf: Ebnf) -> Iterator[Fault]:
    for name in (*tuple(vocabulary.Convention), *vocabulary.TASKS):
        own = text.span(name)
        if name not in ebnf.names and text.mentions(name) and own.source is text.source:
            yield name, "", f"{name} has no effect, since start does not lead to it", "put it in start, or remove it"


def _lacks(grammar: Grammar) -> Iterator[tuple[str, str]]:
    """Where each lack shows, and what is lacking."""
    ebnf = grammar.written
    names, kind = ebnf.names, spelling.kind_of(ebnf)
    if kind == "ranges":
        if any(_tally_in(ebnf, "feature_range", **{name: 1}) != {1} for name in _IN_ROWS["feature_range"]):
            yield "feature_range", "a row of one index, one low and one high"
        if _tally(ebnf, Ref(ebnf.start), bound=1) != {2} or _tally(ebnf, Ref(ebnf.start), target_bound=1) - {0, 4}:
            yield "start", "a place with bound twice (and target_bound four times, or not at all)"
    elif row := next((name for name in _IN_ROWS if name in names), None):
        if not names & {"value", JOINED}:
            yield row, f"value (or pair) in its {row} rule"
    elif not names & {"value", "weight", JOINED}:
        yield "start", "its vectors: support_vector rows, or value or weight numbers (for data, example rows)"
        return
    if kind == "model" and not names & {"weight", "weight_vector"}:
        if not names & {"coefficient", JOINED}:
            yield "start", "coefficient"
        if "intercept" not in names and ("support_vector" in names or JOINED not in names):
            yield "start", "intercept"
    yield from _lacking_counts(grammar)
    for kernel in sorted(names & {*rules.KERNELS}):
        offered = {*spelling.kernel_parameters(ebnf, kernel), "coef0"}
        offered |= (
            {"gamma"}
            if kernel != "rbf" or names & {Convention.GAMMA_DEFAULTS_TO_AUTO, *vocabulary.GAMMA_WORDS}
            else set()
        )
        yield from (
            (kernel, f"{name} for its {kernel} kernel") for name in parameters_of(kernel) if name not in offered
        )
    if not names & {*rules.KERNELS} and (stray := sorted(names & {"gamma", "degree", "coef0"})):
        yield stray[0], f"a rule for the kernel that {stray[0]} belongs to, such as rbf or polynomial"


def _lacking_counts(grammar: Grammar) -> Iterator[tuple[str, str]]:
    ebnf = grammar.written
    names, read = ebnf.names, _reached(ebnf, Ref(ebnf.start))
    for count in sorted({node.count for node in ebnf.walk(Ref(ebnf.start)) if isinstance(node, Times)} - read):
        yield count, f"a place where {count} is read, to repeat by it"
    in_rows = grammar.rewritten.parts.values()
    joined = {part for run in grammar.rewritten.runs.values() if run.parts not in in_rows for part in run.parts}
    if JOINED in _reached(ebnf, Ref(ebnf.start), vocabulary.ROWS):
        joined |= {"coefficient", "value"}
    if (joined & {"value", "weight"} or "bias" in names) and "nb_ins" not in names:
        yield "start", "nb_ins to tell its numbers apart"
    counts_vectors = names & {"nb_svs", "nb_svs_plus_one", "class_size", "support_vector"}
    if not counts_vectors and ("coefficient" in joined or ("value" in joined and "coefficient" not in names)):
        yield "start", "nb_svs or class_size to tell its numbers apart"
