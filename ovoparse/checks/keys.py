"""Checks that a model has the parts that it needs, and none that belong to another task."""

from collections.abc import Collection

from ovoparse.ast import Block, Convention, Count, Key, ModelNode, Role, Table, Task
from ovoparse.checks import signs
from ovoparse.checks.cardinality import Shape, roles_in
from ovoparse.checks.classes import TASKS_WITHOUT_CLASSES, has_own_labels
from ovoparse.checks.inferred_schema import roles_held
from ovoparse.checks.vectors import sound_coefficients
from ovoparse.diagnostics import Code, Repair, Report, Span

Name = Count | Key | Role

_COUNTS_OF_VECTORS: tuple[Name, ...] = (Count.NB_SVS, Count.NB_SVS_PLUS_ONE, Role.CLASS_SIZE)
"""Each of these tells the number of support vectors."""

_PROBABILITIES = (Role.PROBABILITY_A, Role.PROBABILITY_B)
_ANY_MODEL = "a model"


def check_keys(shape: Shape, stated_counts: Collection[Count], report: Report) -> None:
    """`stated_counts` includes those that are out of range, which the shape's node has dropped."""
    node = shape.node
    if node.vectors is None and not node.blocks and node.schema.values_have_no_keyword:
        _report_cut_short(node, report)
    else:
        _check_needs(shape, stated_counts, report)
        _check_sizes_can_be_known(shape, report)
    _check_foreign_keys(node, report)


def _report_cut_short(node: ModelNode, report: Report) -> None:
    source = node.span.source
    end = source.text_end(len(source.data))
    message = "the file ends where its numbers are due"
    report.add(Code.TRUNCATED_FILE, Span(source, end, end), message, help="it looks cut short")


def _check_needs(shape: Shape, stated_counts: Collection[Count], report: Report) -> None:
    node = shape.node
    present: set[Name] = {*stated_counts, *roles_held(node)}
    keys = {Key.TASK: node.task, Key.KERNEL: node.kernel, Key.BIAS: node.bias}
    present.update(key for key, part in keys.items() if part is not None)

    if node.machines is not None:
        # Each machine is checked for its own.
        present |= {Role.COEFFICIENT, Role.INTERCEPT}

    needs = {name: who for name, who in _needs(shape, present).items() if node.schema.can_state(name)}
    needs |= dict.fromkeys(_essentials(shape), _ANY_MODEL)
    for name, who in needs.items():
        if name not in present:
            message = f"{who} needs {shape.word_for(name)}, and there is none before this"
            repair = _sizes_repair(shape) if name == Role.CLASS_SIZE else None
            report.add(Code.MISSING_KEY, node.span, message, repair=repair)


def can_count_vectors(shape: Shape) -> bool:
    """Whether the format has a way to declare how many vectors this model has. Only a classifier has class sizes."""
    ways = [name for name in _COUNTS_OF_VECTORS if name != Role.CLASS_SIZE or shape.is_classifier]
    return any(map(shape.node.schema.can_state, ways))


def _needs(shape: Shape, present: Collection[Name]) -> dict[Name, str]:
    """What a file must state if its format can, each with the kind of model that needs it."""
    node = shape.node
    of_any_model: list[Name] = [Key.TASK, Key.KERNEL]
    if Convention.COUNTS_REQUIRED in node.conventions:
        of_any_model += [Count.NB_CLASSES, Count.NB_SVS, Count.NB_INS, Key.BIAS]
    if node.vectors is None:
        # Free numbers have no rows that would show their counts.
        of_any_model.append(Count.NB_INS)
        if Role.CLASS_SIZE not in present:
            of_any_model += [Count.NB_SVS, Count.NB_SVS_PLUS_ONE]
        of_any_model += [Role.WEIGHT, Role.VALUE, Role.COEFFICIENT]
    elif _has_only_whole_rows(node.vectors, node):
        of_any_model.append(Role.COEFFICIENT)
    needs = dict.fromkeys(of_any_model, _ANY_MODEL)

    if shape.is_classifier:
        needs |= {Role.CLASS_NAME: "a classifier", Role.CLASS_SIZE: "a classifier"}
        if any(role in present for role in _PROBABILITIES):
            needs |= dict.fromkeys(_PROBABILITIES, "a classifier with probabilities")
    is_one_class = node.task is not None and node.task.value == Task.ONE_CLASS
    if is_one_class or not shape.has_weights:
        needs[Role.INTERCEPT] = _ANY_MODEL
    return needs


def _essentials(shape: Shape) -> list[Name]:
    """What no model can be built without, even if its format has no rule for it, as a plug-in's may not."""
    node, table = shape.node, shape.node.vectors
    essentials: list[Name] = [Key.TASK]
    if table is not None and shape.has_bias_row:
        # Without it, the last weight of a sparse row could be taken for the bias's.
        essentials.append(Count.NB_INS)
    if table is None and shape.has_weights:
        essentials.append(Role.WEIGHT)
    elif table is None:
        essentials += [Role.VALUE, Role.COEFFICIENT, *_counts_to_divide_by(shape)]
    elif _has_only_whole_rows(table, node):
        if table.has(Role.INDEX):
            essentials.append(Role.VALUE)
        if not shape.has_weights and not node.schema.omits_zero_coefficients:
            essentials.append(Role.COEFFICIENT)
    return essentials


def _counts_to_divide_by(shape: Shape) -> list[Count]:
    """A block of one role shows its own count. Where roles stand side by side, only a declaration divides them."""
    node = shape.node
    joined = node.blocks.get(Role.NUMBER)
    if joined is None:
        return []
    roles = roles_in(Role.NUMBER, joined)
    counts = []
    if Role.VALUE in roles:
        counts.append(Count.NB_INS)
    if Role.COEFFICIENT in roles and not can_count_vectors(shape):
        counts.append(Count.NB_SVS)
    return counts


def _has_only_whole_rows(table: Table, node: ModelNode) -> bool:
    """Whether a role that no row has is really absent. A damaged row may have held it."""
    return len(table) > 0 and not table.has_damaged_rows and not node.is_partial


def _check_sizes_can_be_known(shape: Shape, report: Report) -> None:
    """Among three classes or more, a vector's class decides which pairs its coefficients belong to."""
    node = shape.node
    needs_sizes = shape.is_classifier and not shape.has_weights and (shape.nb_classes or 0) > 2
    if (
        needs_sizes
        and node.machines is None
        and node.class_sizes is None
        and not node.schema.can_state(Role.CLASS_SIZE)
    ):
        message = "a model of three or more classes must say how many support vectors each has"
        report.add(Code.MISSING_KEY, node.span, message)


def _sizes_repair(shape: Shape) -> Repair | None:
    """The missing line of class sizes, where the signs of the coefficients allow only one."""
    coefficients = sound_coefficients(shape)
    if coefficients is None:
        return None
    sizes = signs.sizes_from_signs(coefficients)
    if not sizes:
        return None
    line = " ".join([shape.word_for(Role.CLASS_SIZE), *map(str, sizes)])
    header_end = shape.node.span
    return Repair(
        f"add the line `{line}`, which the coefficients' signs give",
        Span(header_end.source, header_end.start, header_end.start),
        f"{line}\n",
    )


def _check_foreign_keys(node: ModelNode, report: Report) -> None:
    if node.task is None:
        return
    related = [(node.task.span, "declared here")]
    if node.task.value in TASKS_WITHOUT_CLASSES and not has_own_labels(node):
        for listing in (node.class_names, node.class_sizes):
            if listing is not None:
                message = f"{listing.name or 'a list of classes'} belongs to a classifier, which this model is not"
                report.add(Code.KEY_MISMATCH, listing.span, message, related=related)
    if block := foreign_intercept(node):
        message = f"{block.name or 'an intercept'} belongs to a one-class model, which this is not"
        report.add(Code.KEY_MISMATCH, block.span, message, related=related)


def foreign_intercept(node: ModelNode) -> Block | None:
    """The model's intercept, if its task may not have one."""
    has_another_task = node.task is not None and node.task.value != Task.ONE_CLASS
    if node.schema.intercept_is_for_one_class_only and has_another_task:
        return node.blocks.get(Role.INTERCEPT)
    return None
