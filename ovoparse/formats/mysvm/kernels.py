"""Makes the shared kernel nodes of mySVM's `@kernel` sections.

The sections are flat. They list a tree in pre-order: a kernel that has parts is followed by the section of each.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from ovoparse.ast import KernelNode, Value
from ovoparse.checks.kernels import MAX_NESTING
from ovoparse.diagnostics import Code, Report, Severity, Span
from ovoparse.diagnostics.wording import quote
from ovoparse.formats.mysvm.sections import KernelKey, KernelSection, Word
from ovoparse.model import kernels
from ovoparse.model.kernels import Wrapping, kernel_class


class KernelType(NamedTuple):
    """What one of mySVM's types is in the shared terms."""

    kind: str
    parameters: Mapping[str, str] = {}
    """The shared name of the parameter that each of its keys gives."""
    defaults: Mapping[str, float] = {}


_LINE = {"a": "gamma", "b": "coef0"}
"""The keys of a·x + b."""

TYPES: Mapping[str, KernelType] = {
    "dot": KernelType(kernels.Linear.kind),
    "polynomial": KernelType(kernels.Polynomial.kind, {"degree": "degree"}, defaults={"gamma": 1.0, "coef0": 1.0}),
    "radial": KernelType(kernels.Rbf.kind, {"gamma": "gamma"}),
    "neural": KernelType(kernels.Sigmoid.kind, _LINE, defaults={"gamma": 1.0, "coef0": 1.0}),
    "anova": KernelType(kernels.Anova.kind, {"gamma": "gamma", "degree": "degree"}),
    "user": KernelType(kernels.UserKernel.kind),
    "user2": KernelType(kernels.UserKernel.kind),
    "sum_aggregation": KernelType(kernels.Sum.kind),
    "prod_aggregation": KernelType(kernels.Product.kind),
    "lin_dot": KernelType(kernels.Affine.kind, _LINE, defaults={"gamma": 1.0, "coef0": 0.0}),
    "exponential": KernelType(kernels.Exponential.kind, {"lambda": "decay"}),
    "fourier": KernelType(kernels.Fourier.kind, {"n": "order"}),
    "reg_fourier": KernelType(kernels.RegularizedFourier.kind, {"q": "q"}),
    "zero": KernelType(kernels.Zero.kind),
    "lintransform": KernelType(kernels.Affine.kind, _LINE, defaults={"gamma": 1.0, "coef0": 0.0}),
    "regularized": KernelType(kernels.Normalized.kind),
}
"""By the names of the grammar's `type_` rules. The keys are those of its `key_` rules."""

SPELLING = {"decay": "lambda", "order": "N"}
"""mySVM's word for a parameter, where a message could not use the shared one."""

_NB_USER2_SLOTS = 100
"""mySVM keeps the parameters of `user2` in arrays of this length."""


def kernel_of(sections: Sequence[KernelSection], report: Report) -> KernelNode | None:
    """The one kernel that the sections of a file make. None if there are none."""
    if not sections:
        return None
    for section in sections:
        _warn_of_second_keys(section, report)
    return _TreeBuilder(sections, report).build()


def _warn_of_second_keys(section: KernelSection, report: Report) -> None:
    for before, key in pairwise(section.keys):
        if key.word.span.line == before.word.span.line:
            message = f"{quote(key.word.text)} is read, but mySVM drops all that follows the first key on a line"
            report.add(Code.SECOND_KEY, key.word.span, message, severity=Severity.WARNING)


class _TreeBuilder:
    """Recursive descent over the sections: each kernel takes as many of those that wait as it has parts."""

    def __init__(self, sections: Sequence[KernelSection], report: Report) -> None:
        self._waiting = iter(sections)
        self._report = report
        self._is_sound = not any(section.is_partial for section in sections)

    def build(self) -> KernelNode:
        first = next(self._waiting)
        if first.type is None and not first.is_partial:
            self._error(Code.MISSING_KEY, first.span, "this kernel section is empty; it must start with `type`")
        root = self._node(first, depth=1)
        # After any other fault, a section that is left over may only be a part that was not asked for.
        extra = next(self._waiting, None)
        if extra and self._is_sound:
            self._error(
                Code.REPEATED_SECTION, extra.span, "a second kernel is defined here", [(first.span, "the first")]
            )
        return root

    def _node(self, section: KernelSection, depth: int) -> KernelNode:
        type_word = section.type or Word("dot", section.span, "dot")
        kernel_type = TYPES[type_word.meaning]
        node = KernelNode(
            kind=kernel_type.kind,
            span=type_word.span,
            name=type_word.text,
            defaults=kernel_type.defaults,
            is_partial=section.is_partial,
        )
        for key in section.keys:
            if keyed := self._with_key(node, type_word.meaning, key):
                node = keyed
            elif section.type:
                self._report_foreign_key(type_word, key.word)
        if type_word.meaning == "lin_dot":
            # This is `lintransform` of a dot, which has no section of its own.
            return replace(node, parts=(KernelNode(kernels.Linear.kind, type_word.span, "dot"),))
        return self._with_parts(node, depth)

    def _with_parts(self, node: KernelNode, depth: int) -> KernelNode:
        nb_parts = _nb_parts(node)
        if nb_parts and depth >= MAX_NESTING:
            self._error(Code.TOO_DEEP, node.span, f"kernels are nested more than {MAX_NESTING} deep here")
            self._waiting = iter(())
            return replace(node, is_partial=True)
        parts: list[KernelNode] = []
        while len(parts) < nb_parts and (section := next(self._waiting, None)):
            parts.append(self._node(section, depth + 1))
        is_partial = node.is_partial or any(part.is_partial for part in parts)
        return replace(node, parts=tuple(parts), is_partial=is_partial)

    def _with_key(self, node: KernelNode, type_name: str, key: KernelKey) -> KernelNode | None:
        """The node with what a key says. None if its type has no such key."""
        key_name = key.word.meaning
        is_aggregation = kernel_class(node.kind).wrapping == Wrapping.RANGES
        if is_aggregation and key_name == "range":
            return _with_range(node, key)
        if is_aggregation and key_name == "number_parts":
            return self._with_nb_parts(node, key)
        if key_name == type_name == "user":
            return _with_parameter(node, key.word.text, key)
        if key_name == type_name == "user2":
            return self._with_slot(node, key)
        if name := TYPES[type_name].parameters.get(key_name):
            return _with_parameter(node, name, key)
        return None

    def _with_nb_parts(self, node: KernelNode, key: KernelKey) -> KernelNode:
        """`number_parts 2`"""
        keyword = key.word
        if node.nb_parts:
            message = f"{keyword.text} is given twice"
            self._error(Code.REPEATED_KEY, keyword.span, message, [(node.nb_parts.span, "first here")])
            return node
        if node.ranges:
            message = f"{keyword.text} is read, but mySVM needs it before the first range"
            self._report.add(Code.KERNEL_PARTS, keyword.span, message, severity=Severity.WARNING)
        count = key.values[-1]
        return replace(node, nb_parts=Value(int(count.value), count.span, count.name))

    def _with_slot(self, node: KernelNode, key: KernelKey) -> KernelNode:
        """`param_f 3 0.5`, which is the parameter `param_f_3`."""
        slot = key.values[0]
        if not 0 <= int(slot.value) < _NB_USER2_SLOTS:
            message = f"{key.word.text} has the slots 0 to {_NB_USER2_SLOTS - 1}, not {slot.value}"
            self._error(Code.OUT_OF_RANGE, slot.span, message)
        return _with_parameter(node, f"{key.word.text}_{slot.value}", key)

    def _report_foreign_key(self, type_word: Word, keyword: Word) -> None:
        message = f"the {type_word.text} kernel has no key {quote(keyword.text)}"
        wrapping = kernel_class(TYPES[type_word.meaning].kind).wrapping
        parts_follow = wrapping != Wrapping.NONE and type_word.meaning != "lin_dot"
        if parts_follow:
            # The key may be meant for one of the parts, so to skip it would be a guess.
            self._error(Code.FOREIGN_KEY, keyword.span, message)
        else:
            self._report.add(Code.FOREIGN_KEY, keyword.span, f"{message}, so it is skipped", severity=Severity.WARNING)

    def _error(self, code: Code, span: Span, message: str, related: Iterable[tuple[Span, str]] = ()) -> None:
        self._is_sound = False
        self._report.add(code, span, message, related=related)


def _nb_parts(node: KernelNode) -> int:
    """How many of the sections that follow are a kernel's parts."""
    if kernel_class(node.kind).wrapping == Wrapping.ONE:
        return 1
    stated = node.nb_parts.value if node.nb_parts else 0
    # Where number_parts and the ranges disagree, taking the greater keeps the fault to one report.
    return max(stated, len(node.ranges))


def _with_range(node: KernelNode, key: KernelKey) -> KernelNode:
    """`range 1 3`"""
    first, last = key.values[0], key.values[-1]
    features = Value((int(first.value), int(last.value)), first.span.to(last.span), key.word.text)
    return replace(node, ranges=(*node.ranges, features))


def _with_parameter(node: KernelNode, name: str, key: KernelKey) -> KernelNode:
    return replace(node, parameters={**node.parameters, name: key.values[-1]})
