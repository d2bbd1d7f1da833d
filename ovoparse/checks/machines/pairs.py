"""Checks that there is one machine for each pair of classes, and finds which is whose."""

from collections.abc import Sequence
from itertools import combinations

from ovoparse.ast import Convention, Count, Machine, Value
from ovoparse.checks.cardinality import Shape
from ovoparse.checks.miscounts import declarations, there_are
from ovoparse.checks.naming import class_title
from ovoparse.diagnostics import Code, Report, Span
from ovoparse.diagnostics.wording import counted, quote
from ovoparse.model.labels import as_number
from ovoparse.model.pairs import pair_count

Pair = tuple[int, int]
"""The numbers of a machine's two classes, in the order in which the file has them."""


def check_pairs(shape: Shape, machines: Sequence[Machine], report: Report) -> list[Pair] | None:
    """Returns each machine's pair, or None if that is in doubt. A model without classes has the one pair (0, 1)."""
    nb_classes = shape.nb_classes
    # What could not be read may have held a machine, or a class.
    if nb_classes is None or shape.node.task is None or shape.node.is_partial:
        return None
    if shape.is_classifier and any(machine.class_names for machine in machines):
        return _named_pairs(shape, machines, nb_classes, report)
    if len(machines) != pair_count(nb_classes):
        _report_count(shape, machines, nb_classes, report)
        return None
    return list(combinations(range(nb_classes), 2))


def _report_count(shape: Shape, machines: Sequence[Machine], nb_classes: int, report: Report) -> None:
    due = pair_count(nb_classes)
    reason = "a model that is no classifier has one"
    if shape.is_classifier:
        reason = f"there must be {due:,}, one for each pair of {counted(nb_classes, 'class')}"
    span = shape.node.span
    if machines:
        # The first that is one too many, or else the last.
        span = opening(machines[min(due, len(machines) - 1)])
    message = f"{there_are(len(machines), 'decision function')}, but {reason}"
    report.add(Code.MACHINE_COUNT, span, message, related=declarations(shape.declared(Count.NB_CLASSES)))


def opening(machine: Machine) -> Span:
    """A machine's first line, which stands for it in messages."""
    source, start = machine.span.source, machine.span.start
    line_end = source.text_end(source.line_end(start))
    return Span(source, start, max(start, min(machine.span.end, line_end)))


def _named_pairs(shape: Shape, machines: Sequence[Machine], nb_classes: int, report: Report) -> list[Pair] | None:
    listed = shape.node.class_names.items if shape.node.class_names else ()
    numbers = {_identity(name, shape): number for number, name in enumerate(listed) if name}
    if len(numbers) != nb_classes or len(listed) != nb_classes:
        # The list of classes has its own error.
        return None
    pairs: list[Pair] = []
    seen: dict[frozenset[int], Machine] = {}
    for machine in machines:
        pair = _pair_of(machine, numbers, shape, report)
        if pair is None:
            continue
        first = seen.setdefault(frozenset(pair), machine)
        if first is machine:
            pairs.append(pair)
        else:
            message = f"{_title(pair, shape)} have a decision function already"
            report.add(Code.MACHINE_PAIR, _names_span(machine), message, related=[(_names_span(first), "first here")])
    if len(pairs) < len(machines):
        # The faulty machine may be the very one that would seem to be missing.
        return None
    every_pair = combinations(range(nb_classes), 2)
    if missing := next((pair for pair in every_pair if frozenset(pair) not in seen), None):
        message = f"{_title(missing, shape)} have no decision function"
        help = f"each pair needs one, which makes {pair_count(nb_classes):,}, and {there_are(len(pairs), 'function')}"
        report.add(Code.MACHINE_COUNT, opening(machines[-1]), message, help=help)
        return None
    return pairs


def _pair_of(machine: Machine, numbers: dict[str | float, int], shape: Shape, report: Report) -> Pair | None:
    if None in machine.class_names:
        return None
    names = [name for name in machine.class_names if name]
    if len(names) != 2:
        message = f"a decision function is between two classes, but this one names {len(names)}"
        report.add(Code.MACHINE_PAIR, _names_span(machine), message)
        return None
    for name in names:
        if _identity(name, shape) not in numbers:
            report.add(Code.MACHINE_PAIR, name.span, f"{quote(name.value)} is none of the model's classes")
            return None
    first, second = (numbers[_identity(name, shape)] for name in names)
    if first == second:
        report.add(Code.MACHINE_PAIR, names[1].span, f"{class_title(shape, first)} stands against itself")
        return None
    return first, second


def _identity(name: Value[str], shape: Shape) -> str | float:
    """Where names are numbers, 1 and 1.0 are one name."""
    number = as_number(name.value) if Convention.NUMERIC_CLASS_NAMES in shape.node.conventions else None
    return name.value if number is None else number


def _names_span(machine: Machine) -> Span:
    names = [name for name in machine.class_names if name]
    return names[0].span.to(names[-1].span) if names else opening(machine)


def _title(pair: Pair, shape: Shape) -> str:
    return " and ".join(class_title(shape, number) for number in pair)
