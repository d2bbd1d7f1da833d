"""Says in words what stands in a machine: the block of one decision function. Machines count from 1."""

from bisect import bisect_right

from ovoparse.ast import Machine
from ovoparse.ast.vocabulary import NOUNS, Convention, Role
from ovoparse.checks.cardinality import Shape
from ovoparse.diagnostics import Span
from ovoparse.lsp import names
from ovoparse.lsp.number_spans import number_at


def machine_title(shape: Shape, number: int) -> str:
    """Its classes, with the one first that a value above 0 favours. Only a sound classifier has those."""
    if shape.layout is None or not shape.is_classifier:
        return f"decision function {number + 1}"
    return " against ".join(names.class_name(shape, side) for side in shape.layout.sides[number].tolist())


def in_machines(shape: Shape, offset: int) -> tuple[Span, str] | None:
    """The value of a machine that stands at an offset, with its meaning. Rows are left to their table."""
    machines = shape.node.machines or ()
    number = bisect_right(machines, offset, key=lambda machine: machine.span.start) - 1
    if number < 0:
        return None
    machine = machines[number]
    for span, meaning in _single_values(shape, machine, number):
        if span.start <= offset <= span.end:
            return span, meaning
    for term, name in enumerate(machine.vector_ids):
        if name and name.span.start <= offset <= name.span.end:
            return name.span, _of_term(shape, number, Role.VECTOR_ID, term)
    for role, block in machine.blocks.items():
        if found := number_at(block.numbers, offset):
            term, span = found
            return span, _intercept(shape, number) if role == Role.INTERCEPT else _of_term(shape, number, role, term)
    return None


def _single_values(shape: Shape, machine: Machine, number: int) -> list[tuple[Span, str]]:
    title = machine_title(shape, number)
    counts = [(count.span, f"the number of terms of {title} ({count.name})") for count in machine.counts]
    return counts + [(name.span, f"a class of {title}") for name in machine.class_names if name]


def _intercept(shape: Shape, number: int) -> str:
    effect = "subtracted" if Convention.INTERCEPT_SUBTRACTED in shape.node.conventions else "added"
    return f"intercept of {machine_title(shape, number)}, {effect}"


def _of_term(shape: Shape, number: int, role: Role, term: int) -> str:
    """A coefficient, or the reference to its vector."""
    title = machine_title(shape, number)
    layout = shape.layout
    if layout is None:
        return f"{NOUNS.get(role, 'vector id')} {term + 1} of {title}"
    vector = names.vector(shape, int(layout.terms.vector[layout.first_term(number) + term]))
    if role == Role.COEFFICIENT:
        return f"dual coefficient of {vector} in {title}"
    return f"{vector}, which is term {term + 1} of {title}"
