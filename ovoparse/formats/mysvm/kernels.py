"""mySVM's flat `@kernel` sections as the shared kernel nodes, folded by `number_parts`."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

from ovoparse.ast import KernelNode, Value
from ovoparse.checks.kernels import MAX_NESTING
from ovoparse.diagnostics import Code, Report
from ovoparse.diagnostics.wording import quote
from ovoparse.formats.mysvm.sections import KernelSection, Word

_LINE = {"a": "gamma", "b": "coef0"}

TYPES: Mapping[str, tuple[str, Mapping[str, str], Mapping[str, Any]]] = {
    "dot": ("linear", {}, {}),
    "polynomial": ("polynomial", {"degree": "degree"}, {"gamma": 1.0, "coef0": 1.0}),
    "radial": ("rbf", {"gamma": "gamma"}, {}),
    "neural": ("sigmoid", _LINE, {"gamma": 1.0, "coef0": 1.0}),
    "anova": ("anova", {"gamma": "gamma", "degree": "degree"}, {}),
    "user": ("user", {"user": ""}, {}),
    "user2": ("user", {"user2": ""}, {}),
    "sum_aggregation": ("sum", {"number_parts": "", "range": ""}, {}),
    "prod_aggregation": ("product", {"number_parts": "", "range": ""}, {}),
    "lin_dot": ("affine", _LINE, {"gamma": 1.0, "coef0": 0.0}),
    "exponential": ("exponential", {"lambda": "decay"}, {}),
    "fourier": ("fourier", {"n": "order"}, {}),
    "reg_fourier": ("reg_fourier", {"q": "q"}, {}),
    "zero": ("zero", {}, {}),
    "lintransform": ("affine", _LINE, {"gamma": 1.0, "coef0": 0.0}),
    "regularized": ("normalized", {}, {}),
}
"""For each of mySVM's types: the shared kind, its keys with their shared names, and its defaults."""

SPELLING = {"decay": "lambda", "order": "N"}
_USER2_SLOTS = 100


def fold(sections: Sequence[KernelSection], report: Report) -> KernelNode | None:
    if not sections:
        return None
    for section in sections:
        _warn_of_second_keys(section, report)
    waiting = iter(sections)
    first, errors = next(waiting), report.errors
    if first.type is None and not first.is_partial:
        report.add(Code.MISSING_KEY, first.span, "this kernel section is empty; it must start with `type`")
    top = _node(first, waiting, 1, report)
    extra = next(waiting, None)
    if extra and report.errors == errors and not any(section.is_partial for section in sections):
        report.add(
            Code.REPEATED_SECTION, extra.span, "a second kernel is defined here", related=[(first.span, "the first")]
        )
    return top


def _warn_of_second_keys(section: KernelSection, report: Report) -> None:
    for before, key in pairwise(section.keys):
        if key.word.span.line == before.word.span.line:
            message = f"{quote(key.word.text)} is read, but mySVM drops all that follows the first key on a line"
            report.add(Code.SECOND_KEY, key.word.span, message, severity="warning")


def _node(section: KernelSection, waiting: Iterator[KernelSection], depth: int, report: Report) -> KernelNode:
    type = section.type or Word("dot", section.span, "dot")
    kind, keys, defaults = TYPES[type.meaning]
    node = KernelNode(kind, type.span, type.text, {}, defaults, is_partial=section.is_partial)
    for key in section.keys:
        rule, keyword, values = key.word.meaning, key.word, key.values
        if rule in keys:
            node = _with_key(node, rule, keys[rule], keyword, values, report)
        elif section.type:
            nests = kind in ("sum", "product", "normalized") or type.meaning == "lintransform"
            message = f"the {type.text} kernel has no key {quote(keyword.text)}" + ", so it is skipped" * (not nests)
            report.add(Code.FOREIGN_KEY, keyword.span, message, severity="error" if nests else "warning")
    if type.meaning == "lin_dot":
        return replace(node, parts=(KernelNode("linear", type.span, "dot"),))
    # Where number_parts and the ranges disagree, taking the greater keeps the fault to one report.
    due = max(node.nb_parts.value if node.nb_parts else 0, len(node.ranges), kind in ("affine", "normalized"))
    if due and depth >= MAX_NESTING:
        report.add(Code.TOO_DEEP, type.span, f"kernels are nested more than {MAX_NESTING} deep here")
        for _ in waiting:
            pass
        return replace(node, is_partial=True)
    parts: list[KernelNode] = []
    while len(parts) < due and (inner := next(waiting, None)):
        parts.append(_node(inner, waiting, depth + 1, report))
    return replace(node, parts=tuple(parts), is_partial=node.is_partial or any(part.is_partial for part in parts))


def _with_key(
    node: KernelNode, rule: str, name: str, keyword: Word, values: Sequence[Value[Any]], report: Report
) -> KernelNode:
    last = values[-1]
    if rule == "range":
        return replace(
            node,
            ranges=(*node.ranges, Value((values[0].value, last.value), values[0].span.to(last.span), keyword.text)),
        )
    if rule == "number_parts":
        if node.nb_parts:
            report.add(
                Code.REPEATED_KEY,
                keyword.span,
                f"{keyword.text} is given twice",
                related=[(node.nb_parts.span, "first here")],
            )
        elif node.ranges:
            message = f"{keyword.text} is read, but mySVM needs it before the first range"
            report.add(Code.KERNEL_PARTS, keyword.span, message, severity="warning")
        return replace(node, nb_parts=node.nb_parts or last)
    if rule == "user2" and not 0 <= values[0].value < _USER2_SLOTS:
        report.add(
            Code.OUT_OF_RANGE,
            values[0].span,
            f"{keyword.text} has the slots 0 to {_USER2_SLOTS - 1}, not {values[0].value}",
        )
    name = name or keyword.text + (f"_{values[0].value}" if rule == "user2" else "")
    return replace(node, parameters={**node.parameters, name: last})
