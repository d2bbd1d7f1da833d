"""Checks a model's free numbers against its counts, and splits those that stand side by side by their roles."""

from collections.abc import Sequence
from dataclasses import replace

from ovoparse.ast import Block, Count, Role
from ovoparse.checks.cardinality import Cardinality, Shape, roles_in
from ovoparse.checks.finite import check_finite
from ovoparse.checks.keys import can_count_vectors, foreign_intercept
from ovoparse.checks.locate.slides import warn_of_slides
from ovoparse.checks.locate.stream import Stream
from ovoparse.diagnostics import Report


def check_blocks(shape: Shape, report: Report) -> Shape:
    """Returns the shape with a block for each role whose count is right, and no others."""
    node = shape.node
    sound: dict[Role, Block] = {}
    # The coefficients go first, since they may be all that tells the number of support vectors.
    for role in sorted(node.blocks, key=lambda role: role != Role.COEFFICIENT):
        block = node.blocks[role]
        check_finite(block.numbers.values, block.numbers.span, report)
        may_be_unread = node.is_partial and not len(block.numbers)
        if may_be_unread or block is foreign_intercept(node):
            continue
        roles = roles_in(role, block)
        shape = _with_undeclared_count(shape, roles, len(block.numbers))
        sound |= _check_count(block, roles, shape, report)
    return replace(shape, node=replace(node, blocks=sound))


def _with_undeclared_count(shape: Shape, roles: tuple[Role, ...], nb_numbers: int) -> Shape:
    """A format that cannot declare its number of vectors or of inputs has as many as its numbers give."""
    schema = shape.node.schema
    if shape.nb_svs is None and not can_count_vectors(shape):
        coefficients_per_vector = (shape.nb_classes or 0) - 1
        if roles == (Role.COEFFICIENT,) and coefficients_per_vector > 0:
            return replace(shape, nb_svs=nb_numbers // coefficients_per_vector)
    if shape.nb_ins is None and not schema.can_state(Count.NB_INS):
        if roles == (Role.WEIGHT,) and shape.nb_outputs:
            return replace(shape, nb_ins=max(0, nb_numbers // shape.nb_outputs - shape.has_bias_row))
        if roles == (Role.VALUE,) and shape.nb_svs is not None:
            return replace(shape, nb_ins=max(1, nb_numbers // max(shape.nb_svs, 1)))
    return shape


def _check_count(block: Block, roles: Sequence[Role], shape: Shape, report: Report) -> dict[Role, Block]:
    """A block for each role, or none if the count is wrong or rests on one that is in doubt."""
    parts = [part for role in roles if (part := shape.cardinality(role))]
    if len(parts) < len(roles):
        return {}
    stream = Stream(block, parts, shape)
    if stream.difference:
        # A sound file is spared the import.
        from ovoparse.checks.locate.explain import explain_count

        explain_count(stream, report)
        return {}
    warn_of_slides(stream, report)
    return _split(block, parts)


def _split(block: Block, parts: Sequence[Cardinality]) -> dict[Role, Block]:
    if len(parts) == 1:
        return {parts[0].role: block}
    pieces = {}
    start = 0
    for part in parts:
        pieces[part.role] = replace(block, numbers=block.numbers.slice(start, start + part.count))
        start += part.count
    return pieces
