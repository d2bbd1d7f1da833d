"""Checks a model's task and its classes: how many there are, their names and their sizes."""

from collections import Counter
from dataclasses import replace

from ovoparse.ast import Convention, Count, Listing, ModelNode, Role, Task, Value
from ovoparse.checks.cardinality import Shape
from ovoparse.checks.miscounts import declarations, report_count, surplus
from ovoparse.checks.rows.widths import commonest
from ovoparse.diagnostics import Code, Report
from ovoparse.diagnostics.wording import counted, listed, quote
from ovoparse.model.labels import as_number
from ovoparse.model.pairs import nb_classes_with

TASKS_WITHOUT_CLASSES = (Task.REGRESSION, Task.ONE_CLASS)


def check_task(node: ModelNode, report: Report) -> Value[Task] | None:
    """Returns the declared task, unless the names of the classes and a second key show a classifier."""
    task, names = node.task, node.class_names
    if task is None:
        return None
    if task.value not in tuple(Task):
        # Only a plug-in's own node can have this.
        report.add(Code.UNSUPPORTED, task.span, f"the task must be {listed(list(Task))}, not {quote(task.value)}")
        return task
    if task.value not in TASKS_WITHOUT_CLASSES or names is None or has_own_labels(node):
        return task
    declared = node.counts.get(Count.NB_CLASSES)
    # Every model that is no classifier declares 2 classes, so that number is no evidence.
    count_confirms = declared is not None and declared.value != 2 and declared.value == len(names.items)
    if node.class_sizes is None and not count_confirms:
        return task
    message = f"{task.name} is no classifier, but the file describes {counted(len(names.items), 'class')}"
    report.add(Code.KEY_MISMATCH, task.span, message, related=[(names.span, "listed here")])
    return replace(task, value=Task.CLASSIFICATION)


def has_own_labels(node: ModelNode) -> bool:
    """Whether the class names are those that a one-class model gives to an inlier and to an outlier."""
    return _is_one_class_of_version_2(node) and node.class_names is not None and node.class_sizes is None


def _is_one_class_of_version_2(node: ModelNode) -> bool:
    is_one_class = node.task is not None and node.task.value == Task.ONE_CLASS
    return is_one_class and Convention.VOCABULARY_2 in node.conventions


def _check_one_class(node: ModelNode, report: Report) -> None:
    """Tools differ on whether the outliers count as a class."""
    declared, names = node.counts.get(Count.NB_CLASSES), node.class_names
    if declared and declared.value not in (1, 2):
        report_count(report, Code.CLASS_COUNT, declared, None, "a one-class model declares 1 or 2")
    if names and has_own_labels(node) and len(names.items) != 2 and None not in names.items:
        message = f"a one-class model has two labels, for inside and outside, but this has {len(names.items)}"
        report.add(Code.CLASS_COUNT, names.span, message)


def check_nb_classes(node: ModelNode, report: Report) -> int | None:
    """Returns the number of classes that most of the file agrees on, or None if it is in doubt.

    A declaration or a list that disagrees is reported here. Numbers that disagree are left to their own checks.
    """
    declared = node.counts.get(Count.NB_CLASSES)
    if _is_one_class_of_version_2(node):
        _check_one_class(node, report)
        return 2
    if node.task is not None and node.task.value != Task.CLASSIFICATION:
        if declared and declared.value != 2:
            report_count(report, Code.CLASS_COUNT, declared, 2, "a model that is no classifier declares 2")
        return 2
    if node.is_partial and not declared:
        return None
    count = _majority(node)
    if count is None:
        return 2
    if declared and declared.value != count:
        return _overrule(declared, count, node, report)
    if count < _least_nb_classes(node):
        _report_too_few(count, node, report)
        return None
    _check_length(node.class_names, "name", count, declared, report)
    _check_length(node.class_sizes, "size", count, declared, report)
    return count


def _lists(node: ModelNode) -> list[Listing[str] | Listing[int]]:
    return [listing for listing in (node.class_names, node.class_sizes) if listing is not None]


def _lists_pairs(node: ModelNode) -> bool:
    """Whether each class has an entry of its name and its size, as opposed to two lists under keywords."""
    lists = _lists(node)
    return len(lists) == 2 and not any(listing.name for listing in lists)


def _least_nb_classes(node: ModelNode) -> int:
    return 1 if Convention.EMPTY_CLASSES_ALLOWED in node.conventions else 2


def _report_too_few(count: int, node: ModelNode, report: Report) -> None:
    stated = (node.counts.get(Count.NB_CLASSES), *_lists(node))
    span = next((part.span for part in stated if part), node.span)
    least = counted(_least_nb_classes(node), "class")
    report.add(Code.OUT_OF_RANGE, span, f"a model needs at least {least}, and this has {count}")


def _majority(node: ModelNode) -> int | None:
    """A vote among all that tells the number of classes. None if nothing does, as in a format for two classes."""
    lists = _lists(node)
    if _lists_pairs(node):
        # The entries are the classes themselves, and nothing outvotes them.
        return len(lists[0].items)
    declared = node.counts.get(Count.NB_CLASSES)
    can_tell = node.schema.can_state(Count.NB_CLASSES) or node.schema.can_state(Role.CLASS_NAME)
    if not (declared or lists or can_tell or node.machines):
        return None
    # A tie goes to the earliest vote, so the declaration comes first.
    votes = [declared.value] if declared else []
    votes += [len(listing.items) for listing in lists]
    votes += [*_votes_of_weights(node), *_votes_of_intercepts(node), *_votes_of_coefficients(node)]
    if not votes:
        return None
    winner, _ = Counter(votes).most_common(1)[0]
    return winner


def _votes_of_weights(node: ModelNode) -> list[int]:
    weights, nb_ins = node.blocks.get(Role.WEIGHT), node.counts.get(Count.NB_INS)
    if not (node.class_names and weights and nb_ins):
        return []
    candidates = [len(node.class_names.items)]
    # One class and two have as many weights, so a lost name must not outvote a declared 2.
    declared = node.counts.get(Count.NB_CLASSES)
    if declared and declared.value == 2:
        candidates.append(2)
    votes = []
    for nb_classes in candidates:
        due = Shape(node, nb_classes=nb_classes, nb_svs=None, nb_ins=nb_ins.value).cardinality(Role.WEIGHT)
        if due is not None and due.count == len(weights.numbers):
            votes.append(nb_classes)
    return votes


def _votes_of_intercepts(node: ModelNode) -> list[int]:
    """There is one for each pair of classes, in a list or in a machine."""
    intercepts = node.blocks.get(Role.INTERCEPT)
    nb_classes = None
    if node.machines:
        nb_classes = nb_classes_with(len(node.machines))
    elif intercepts is not None and not node.schema.has_weights:
        nb_classes = nb_classes_with(len(intercepts.numbers))
    return [nb_classes] if nb_classes else []


def _votes_of_coefficients(node: ModelNode) -> list[int]:
    if node.vectors is None or not node.vectors.blocks or node.machines is not None:
        return []
    rows = node.vectors.blocks[0]
    if Role.COEFFICIENT not in rows.columns:
        return []
    # A support vector has a coefficient against each class but its own.
    return [commonest(rows.counts(Role.COEFFICIENT)[~rows.damaged]) + 1]


def _overrule(declared: Value[int], count: int, node: ModelNode, report: Report) -> int | None:
    """Blames the declaration for not being `count`, and returns the number that the other checks may go by."""
    lists_pairs = _lists_pairs(node)
    if lists_pairs and node.is_partial:
        # The entry that could not be read explains the difference.
        return None
    usable = count if count >= _least_nb_classes(node) else None
    related = [(listing.span, f"{counted(len(listing.items), 'class')} from here on") for listing in _lists(node)[:1]]
    but = f"the file describes {counted(count, 'class')}"
    report_count(report, Code.CLASS_COUNT, declared, usable, but, related=related)
    # Fewer entries than declared may be a lost line, after which no other count can be trusted.
    if lists_pairs and count < declared.value:
        return None
    return usable


def _check_length(
    listing: Listing[object] | None, noun: str, nb_classes: int, declared: Value[int] | None, report: Report
) -> None:
    # An item that could not be read may stand for none or for two.
    if listing is None or len(listing.items) == nb_classes or None in listing.items:
        return
    subject = f"{listing.name} has" if listing.name else "there are"
    count_name = declared.name if declared else Count.NB_CLASSES
    report.add(
        Code.CLASS_COUNT,
        listing.span,
        f"{subject} {counted(len(listing.items), f'class {noun}')}, but {count_name} is {nb_classes}",
        label=surplus(len(listing.items) - nb_classes, noun),
        related=declarations([declared]),
    )


def check_names(node: ModelNode, nb_classes: int | None, report: Report) -> None:
    """Each class has a name of its own, that can be printed. Where names are numbers, 1 and 1.0 are one name."""
    names = node.class_names
    # A list that is too long has its report, and the name that it has twice is the same fault.
    if names is None or (nb_classes and len(names.items) > nb_classes):
        return
    are_numbers = Convention.NUMERIC_CLASS_NAMES in node.conventions
    seen: dict[str | float, Value[str]] = {}
    for name in filter(None, names.items):
        if not _check_printable(name, report):
            continue
        identity = as_number(name.value) if are_numbers else name.value
        if identity is None:
            report.add(Code.NOT_FINITE, name.span, f"{quote(name.value)} is not a finite number")
        elif identity in seen:
            related = [(seen[identity].span, "first here")]
            report.add(Code.CLASS_REPEATED, name.span, f"class {quote(name.value)} is listed twice", related=related)
        else:
            seen[identity] = name


def _check_printable(name: Value[str], report: Report) -> bool:
    if name.value.isprintable():
        return True
    subject = f"class name {quote(name.value)}"
    # Decoding keeps each byte that is not UTF-8 as a lone surrogate of this range.
    if any("\udc80" <= char <= "\udcff" for char in name.value):
        report.add(Code.NOT_UTF8, name.span, f"{subject} is not UTF-8", help="save the file as UTF-8")
    else:
        report.add(Code.INVISIBLE_CHARACTER, name.span, f"{subject} holds an invisible character")
    return False


def with_class_sizes(shape: Shape, report: Report) -> Shape:
    """Checks the class sizes. If they are sound, the shape takes them, and their sum as its number of vectors."""
    node = shape.node
    if node.class_sizes is None:
        return shape
    if node.class_names and _has_doubled_entry(node.class_names, node.class_sizes):
        return replace(shape, nb_svs=None)
    least = 0 if Convention.EMPTY_CLASSES_ALLOWED in node.conventions else 1
    as_listed = _check_sizes(node.class_sizes, least, report)
    if as_listed is None or len(as_listed) != shape.nb_classes:
        return shape
    order = replace(shape, class_sizes=as_listed).listed_order
    return replace(shape, class_sizes=tuple(as_listed[place] for place in order), nb_svs=sum(as_listed))


def _check_sizes(sizes: Listing[int], least: int, report: Report) -> tuple[int, ...] | None:
    """Returns the sizes, if each could be read and is in range."""
    sound = []
    for size in filter(None, sizes.items):
        if size.value >= least:
            sound.append(size.value)
        else:
            message = f"a class has at least {counted(least, 'support vector')}, but this one declares {size.value}"
            report.add(Code.OUT_OF_RANGE, size.span, message)
    return tuple(sound) if len(sound) == len(sizes.items) else None


def _has_doubled_entry(names: Listing[str], sizes: Listing[int]) -> bool:
    """Whether a class stands twice with its size, as a pasted line does. The sum of the sizes then means nothing."""
    entries = [(name.value, size.value) for name, size in zip(names.items, sizes.items, strict=False) if name and size]
    return len(set(entries)) < len(entries)
