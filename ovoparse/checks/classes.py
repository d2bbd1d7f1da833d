"""Checks the classes: how many there are, their names and their sizes."""

from collections import Counter
from dataclasses import replace
from math import isqrt

from ovoparse.ast import Listing, ModelNode, Value
from ovoparse.ast.vocabulary import Convention
from ovoparse.checks.cardinality import Shape, declarations, report_count, surplus
from ovoparse.checks.tables import commonest
from ovoparse.diagnostics import Code, Report
from ovoparse.diagnostics.wording import counted, quote
from ovoparse.model.decision import pair_count
from ovoparse.model.labels import as_number


def settle_task(node: ModelNode, report: Report) -> Value[str] | None:
    """The declared task, unless the names of the classes and a second key show a classifier."""
    task, names, declared = node.task, node.class_names, node.counts.get("nb_classes")
    if task is None or task.value not in ("regression", "one_class") or names is None:
        return task
    if node.class_sizes is None and not (declared and 2 != declared.value == len(names.items)):
        return task
    message = f"{task.name} is no classifier, but the file describes {counted(len(names.items), 'class')}"
    report.add(Code.KEY_MISMATCH, task.span, message, related=[(names.span, "listed here")])
    return replace(task, value="classification")


def settle_nb_classes(node: ModelNode, report: Report) -> int | None:
    """The number of classes that most of the file agrees on. What disagrees is reported here or later."""
    declared = node.counts.get("nb_classes")
    is_classifier = node.task is None or node.task.value == "classification"
    if not is_classifier:
        if declared and declared.value != 2:
            report_count(report, Code.CLASS_COUNT, declared, 2, "a model that is no classifier declares 2")
        return 2
    lists = [listing for listing in (node.class_names, node.class_sizes) if listing is not None]
    # Where names and sizes come in pairs they are one witness, and they are the content.
    paired = len(lists) == 2 and not lists[0].name and not lists[1].name
    votes = [declared.value] * (not paired) if declared else []
    votes += [len(listing.items) for listing in lists] + _witnesses(node)
    if node.is_partial and not declared:
        return None
    if not votes or (not declared and not lists and not node.spelling.keys() & {"nb_classes", "class_name"}):
        return 2
    count = len(lists[0].items) if paired else Counter(votes).most_common(1)[0][0]
    least = 1 if Convention.EMPTY_CLASSES_ALLOWED in node.conventions else 2
    if declared and declared.value != count and not (paired and node.is_partial):
        related = [(listing.span, f"{counted(len(listing.items), 'class')} from here on") for listing in lists[:1]]
        but = f"the file describes {counted(count, 'class')}"
        report_count(report, Code.CLASS_COUNT, declared, count if count >= least else None, but, related)
        # Fewer entries than declared may be a lost line, after which no other count can be trusted.
        return None if (paired and count < declared.value) or count < least else count
    if declared and declared.value != count:
        return None
    if count < least:
        span = declared.span if declared else lists[0].span
        report.add(Code.OUT_OF_RANGE, span, f"a model needs at least {counted(least, 'class')}, and this has {count}")
        return None
    for listing, noun in ((node.class_names, "name"), (node.class_sizes, "size")):
        if listing is not None and len(listing.items) != count and None not in listing.items:
            has = f"{listing.name} has" if listing.name else "there are"
            report.add(
                Code.CLASS_COUNT,
                listing.span,
                f"{has} {counted(len(listing.items), f'class {noun}')}, "
                f"but {declared.name if declared else 'nb_classes'} is {count}",
                label=surplus(len(listing.items) - count, noun),
                related=declarations([declared]),
            )
    return count


def _witnesses(node: ModelNode) -> list[int]:
    """What the intercepts, the weights and the coefficients on the vectors' lines say."""
    found = []
    if node.class_names and (weights := node.blocks.get("weight")) and (nb_ins := node.counts.get("nb_ins")):
        # One class and two have as many weights, so a lost name does not outvote a declared 2.
        counts = [len(node.class_names.items)]
        if (declared := node.counts.get("nb_classes")) and declared.value == 2:
            counts.append(2)
        for count in counts:
            due = Shape(node, count, None, nb_ins.value).cardinality("weight")
            if due is not None and due.count == len(weights.numbers):
                found.append(count)
    if (
        (block := node.blocks.get("intercept"))
        and "weight" not in node.spelling
        and "weight_vector" not in node.spelling
    ):
        count = (1 + isqrt(1 + 8 * len(block.numbers))) // 2
        found += [count] * (pair_count(count) == len(block.numbers))
    for rows in node.vectors.blocks[:1] if node.vectors else ():
        if "coefficient" in rows.columns:
            found.append(commonest(rows.counts("coefficient")[~rows.damaged]) + 1)
    return found


def check_names(names: Listing[str], numeric: bool, report: Report) -> None:
    """With `numeric` labels, 1 and 1.0 are one name."""
    seen: dict[object, Value[str]] = {}
    for name in filter(None, names.items):
        number = as_number(name.value) if numeric else None
        if any("\udc80" <= char <= "\udcff" for char in name.value):
            report.add(
                Code.NOT_UTF8, name.span, f"class name {quote(name.value)} is not UTF-8", help="save the file as UTF-8"
            )
        elif not name.value.isprintable():
            report.add(
                Code.INVISIBLE_CHARACTER, name.span, f"class name {quote(name.value)} holds an invisible character"
            )
        elif numeric and number is None:
            report.add(Code.NOT_FINITE, name.span, f"{quote(name.value)} is not a finite number")
        elif (first := seen.setdefault(name.value if number is None else number, name)) is not name:
            related = [(first.span, "first here")]
            report.add(Code.CLASS_REPEATED, name.span, f"class {quote(name.value)} is listed twice", related=related)


def has_doubled_entry(names: Listing[str], sizes: Listing[int]) -> bool:
    """Whether a class stands twice with its size, as a pasted line does. The sum of the sizes then means nothing."""
    entries = [(name.value, size.value) for name, size in zip(names.items, sizes.items, strict=False) if name and size]
    return len(set(entries)) < len(entries)


def check_sizes(sizes: Listing[int], least: int, report: Report) -> bool:
    low = [size for size in sizes.items if size and size.value < least]
    for size in low:
        message = f"a class has at least {counted(least, 'support vector')}, but this one declares {size.value}"
        report.add(Code.OUT_OF_RANGE, size.span, message)
    return not low and None not in sizes.items
