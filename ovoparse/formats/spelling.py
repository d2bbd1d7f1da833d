"""What a grammar can state, and with which words."""

from collections.abc import Iterator
from functools import lru_cache

from ovoparse.ast import vocabulary
from ovoparse.diagnostics.source import decode
from ovoparse.formats import rules
from ovoparse.syntax.grammar.ebnf import Alt, Ebnf, Node, Ref, Repeat, Seq, Term, Times

_IN_WORDS = ("nb_svs_plus_one", "highest_index", "nb_examples", "nb_labels")


def _opening(ebnf: Ebnf, node: Node, seen: frozenset[str] = frozenset()) -> Iterator[str | None]:
    """The keys of the terminals that a node can open with, and None if it can be empty."""
    match node:
        case Term(key):
            yield key
        case Ref(key) if key not in seen:
            yield from _opening(ebnf, ebnf.rules[key].body, seen | {key})
        case Alt(items):
            for item in items:
                yield from _opening(ebnf, item, seen)
        case Repeat(item) | Times(item):
            yield from _opening(ebnf, item, seen)
            if isinstance(node, Times) or not node.least:
                yield None
        case Seq(items):
            for item in items:
                keys = list(_opening(ebnf, item, seen))
                yield from filter(None, keys)
                if None not in keys:
                    return
            yield None


def opening_keywords(ebnf: Ebnf, key: str) -> list[str]:
    terminals = [ebnf.terminals[found] for found in dict.fromkeys(_opening(ebnf, Ref(key))) if found]
    return [decode(terminal.string) for terminal in terminals if terminal.string and terminal.is_keyword]


@lru_cache(32)
def spelling(ebnf: Ebnf) -> dict[str, str]:
    """Each vocabulary name in a grammar, with its keyword if its rule opens with just one."""
    words = {name: vocabulary.COUNTS[name] if name in _IN_WORDS else name for name in ebnf.names & rules.NAMES}
    words |= {name: "nb_SVs" for name in words if name == "nb_svs"}
    for group, members in (("task", vocabulary.TASKS), ("kernel", rules.KERNELS)):
        if len(words.keys() & set(members)) > 1:
            words[group] = f"a {group}"
        else:
            words.pop(group, None)
    for key, rule in ebnf.rules.items():
        name = vocabulary.LISTS.get(rule.name, rule.name)
        if name in words and len(keywords := opening_keywords(ebnf, key)) == 1:
            words[name] = keywords[0]
    return words


@lru_cache(32)
def kernel_parameters(ebnf: Ebnf, kind: str) -> frozenset[str]:
    """The parameters that a file can give one kind of kernel: those in its rule, and those in no kernel's."""
    others = {key for key, rule in ebnf.rules.items() if rule.name in rules.KERNELS and rule.name != kind}
    reached = (ebnf.rules[node.key].name for node in ebnf.walk(Ref(ebnf.start), others) if isinstance(node, Ref))
    return frozenset(reached) & frozenset(rules.KERNEL_PARAMETERS)


def kind_of(ebnf: Ebnf) -> str:
    """Whether a grammar describes a `model`, `data` or `ranges`; or nothing that we know."""
    if "feature_range" in ebnf.names:
        return "ranges"
    if ebnf.names & {"support_vector", "weight_vector", "weight", "intercept"} or "example" not in ebnf.names:
        return "model"
    return "data"
