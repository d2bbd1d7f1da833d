"""The node of a `machine`, and the classes that a model's machines name."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from ovoparse.ast import Block, Listing, Machine, Value
from ovoparse.ast.parts import Declaration, Field, Heading, Part
from ovoparse.ast.vocabulary import FIELDS_OF_MACHINE, MachineRule, Role
from ovoparse.diagnostics import Span
from ovoparse.formats.assembly import lists
from ovoparse.formats.assembly.contents import Contents, contents_of
from ovoparse.formats.context import Context
from ovoparse.model.pairs import nb_classes_with

_NUMERIC_ROLES = (Role.COEFFICIENT, Role.INTERCEPT, Role.VECTOR_NUMBER)


def machine_parts(parts: Sequence[Part], span: Span, context: Context) -> list[Part]:
    """The machine, after the parts inside it that are the whole model's, such as rows and conventions."""
    counts: list[Value[int]] = []
    own: list[Part] = []
    others: list[Part] = []
    for part in parts:
        match part:
            case Declaration(key=MachineRule.NB_TERMS, value=count):
                counts.append(Value(int(count.value), count.span, count.name))
            case Field(role=role) | Heading(item=role) if role in FIELDS_OF_MACHINE or role == Role.NUMBER:
                own.append(part)
            case _:
                others.append(part)
    contents = contents_of(own, context)
    names = lists.class_names(contents, context)
    machine = Machine(
        span=span,
        counts=tuple(counts),
        class_names=names.items if names else (),
        blocks=_blocks(contents),
        vector_ids=tuple(map(_vector_id, contents.fields.get(Role.VECTOR_ID, ()))),
    )
    return [*others, machine]


def _vector_id(field: Field) -> Value[str] | None:
    return Value(field.value, field.span) if isinstance(field.value, str) else None


def _blocks(contents: Contents) -> dict[Role, Block]:
    blocks = {role: block for role in _NUMERIC_ROLES if (block := lists.block_of(role, contents))}
    if joined := lists.block_of(Role.NUMBER, contents):
        blocks |= _divided(joined)
    return blocks


def _divided(joined: Block) -> dict[Role, Block]:
    """Numbers that stand side by side need no count here: there is one intercept, and the lists are equally long."""
    numbers = joined.numbers
    roles = [Role(part) for part in numbers.parts]
    nb_intercepts = roles.count(Role.INTERCEPT)
    # Rounded up, so that a number too many or too few leaves lists of different lengths, for the checker to find.
    list_length = -((nb_intercepts - len(numbers)) // (len(roles) - nb_intercepts))
    blocks = {}
    start = 0
    for role in roles:
        length = 1 if role == Role.INTERCEPT else list_length
        stop = min(start + length, len(numbers))
        if stop > start:
            blocks[role] = replace(joined, numbers=numbers.slice(start, stop))
        start = stop
    return blocks


def classes_named_by(machines: Sequence[Machine]) -> Listing[str] | None:
    """For a file with no list of its classes: those that its machines name, in the order in which they first do."""
    names = [name for machine in machines for name in machine.class_names if name]
    if not names:
        return None
    firsts: dict[str, Value[str]] = {}
    for name in names:
        firsts.setdefault(name.value, name)
    # Where there are more names than the machines have room for, the rarest are slips, which the checker reports.
    commonest = dict(Counter(name.value for name in names).most_common(nb_classes_with(len(machines))))
    return Listing(tuple(name for name in firsts.values() if name.value in commonest), names[0].span)
