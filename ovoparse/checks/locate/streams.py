"""Checks the count of free numbers, splits them by role, and places a wrong count where the edit was."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, pairwise

import numpy as np

from ovoparse.ast import Block, Value
from ovoparse.ast.vocabulary import Convention
from ovoparse.checks import signs
from ovoparse.checks.cardinality import Cardinality, Shape, declarations, grounds, report_count, surplus
from ovoparse.checks.locate import layout
from ovoparse.checks.naming import listed_order, vector_title
from ovoparse.diagnostics import Code, Report, Span
from ovoparse.diagnostics.wording import counted, quote
from ovoparse.light_dataclass import light_dataclass
from ovoparse.model.matrix import Integers

_CODES = {
    "coefficient": Code.COEFFICIENT_COUNT,
    "value": Code.SUPPORT_VECTOR_LENGTH,
    "intercept": Code.INTERCEPT_COUNT,
    "weight": Code.WEIGHT_COUNT,
}
_REPEATS = "this line repeats the one before"
_ABSURD = 10**8
"""A count from here up that the file falls short of is a slip in the count, and no sign of a file cut short."""


def split_stream(block: Block, roles: Sequence[str], shape: Shape, report: Report) -> dict[str, Block] | None:
    """A block for each role, or None if the count is wrong or cannot be known."""
    parts = [part for role in roles if (part := shape.cardinality(role))]
    if len(parts) < len(roles):
        return None
    stream = _Stream(block, parts, shape, report)
    if stream.difference:
        stream.explain()
        return None
    stream.warn_of_slides()
    if len(parts) == 1:
        return {roles[0]: block}
    edges = [0, *accumulate(part.count for part in parts)]
    pieces = [block.numbers.slice(start, stop) for start, stop in pairwise(edges)]
    return {role: replace(block, numbers=piece) for role, piece in zip(roles, pieces, strict=True)}


@light_dataclass
class _Plan:
    """`count` vectors of `width`, between a head and a tail of other numbers."""

    head: int
    count: int
    width: int
    tail: int


class _Stream:
    def __init__(self, block: Block, parts: list[Cardinality], shape: Shape, report: Report) -> None:
        self._block, self._numbers, self._parts, self._shape, self._report = (
            block,
            block.numbers,
            parts,
            shape,
            report,
        )
        self.difference = len(block.numbers) - sum(part.count for part in parts)
        self._at = next((i for i, part in enumerate(parts) if part.width and part.width.value), None)
        self._edges = layout.line_edges(block.numbers)

    def _plan(self, parts: Sequence[Cardinality | None]) -> _Plan | None:
        if self._at is None or not (body := parts[self._at]) or not body.width:
            return None
        counts = [part.count if part else 0 for part in parts]
        return _Plan(
            sum(counts[: self._at]), body.count // body.width.value, body.width.value, sum(counts[self._at + 1 :])
        )

    def explain(self) -> None:
        plan = self._plan(self._parts)
        if (plan and (self._wrong_width(plan) or self._wrong_size())) or self._absurd_count():
            return
        lines = plan and layout.best_layout(self._edges, plan.head, plan.count, plan.width, plan.tail)
        if plan and lines and self._faults(plan, lines) == 1:
            self._by_lines(plan, lines)
        elif plan and self._is_cut_short(plan):
            self._truncated()
        elif plan and lines:
            self._by_lines(plan, lines)
        elif abs(self.difference) > len(self._numbers.unread) and not (plan and self._wrapped(plan)):
            self._unplaced()

    def warn_of_slides(self) -> None:
        """The total fits, but one vector's line is short and another's long."""
        plan, widths = self._plan(self._parts), np.diff(self._edges)
        if not plan or len(self._numbers.unread) or (widths[:-1] == widths[:1]).all():
            return
        lines = layout.best_layout(self._edges, plan.head, plan.count, plan.width, plan.tail)
        if not lines or len(lines.widths) != plan.count or self._faults(plan, lines) < 2:
            return
        # A line break in another place shifts nothing, but only a layout with no other freedom shows a slide.
        bounds = np.concatenate([[0], lines.edges, [lines.total]])
        drift = bounds - np.concatenate([[0], plan.head + np.arange(plan.count + 1) * plan.width, [lines.total]])
        for line in np.flatnonzero((drift[:-1] == 0) & (drift[1:] != 0)):
            back = line + 1 + int(np.argmax(drift[line + 1 :] == 0))
            if bounds[line + 1] == 0 or bounds[back] == bounds[back - 1]:
                continue
            names = [self._title(plan, int(place) - 1) for place in (line, back - 1)]
            self._report.add(
                Code.VALUE_SLID,
                self._stretch(int(bounds[line]), int(bounds[line + 1])),
                f"the total fits, but values seem to have slid between {names[0]} and {names[1]}",
                severity="warning",
                label=f"{surplus(int(drift[line + 1]))} on this line",
                related=[(self._stretch(int(bounds[back - 1]), int(bounds[back])), "this line makes up for it")],
                help="line breaks mean nothing here, so every number between the two is read one place off",
            )

    def _title(self, plan: _Plan, line: int) -> str:
        if not 0 <= line < plan.count:
            return f"the {self._parts[0 if line < 0 else -1].noun}s"
        return (
            vector_title(self._shape, line)
            if self._parts[self._at or 0].role == "value"
            else f"line {line + 1} of the weights"
        )

    def _last(self, edge: int) -> Span:
        return self._numbers.span(edge - 1) if edge > 0 else self._block.span

    def _stretch(self, start: int, stop: int) -> Span:
        """All of some numbers, since any of them may be the one too many."""
        return self._numbers.span(start).to(self._numbers.span(stop - 1)) if stop > start else self._gap(start)

    def _gap(self, edge: int) -> Span:
        """The place between two numbers."""
        if edge == 0 and len(self._numbers):
            first = self._numbers.span(0)
            return replace(first, end=first.start)
        return self._last(edge).after

    def _header(self, parts: Sequence[Cardinality]) -> Span:
        """Where to report what has no known place: at the keyword above the numbers, or else at a declaration."""
        if self._block.name:
            return self._block.span
        return next((span for span, _ in grounds(parts)), self._gap(0))

    def _absurd_count(self) -> bool:
        declared = dict.fromkeys(count for part in self._parts for count in part.declared)
        absurd = [count for count in declared if count.value >= _ABSURD and count.value > len(self._numbers)]
        for count in absurd:
            self._report.add(
                Code.OUT_OF_RANGE,
                count.span,
                f"{count.name} is {count.value}, but the file has only {counted(len(self._numbers), 'number')} for it",
                help=self._formula(),
                related=_others(grounds(self._parts), count.span),
            )
        return bool(absurd)

    def _holds_unread(self, start: int, stop: int) -> bool:
        return bool(np.diff(np.searchsorted(self._numbers.unread, [start, stop]))[0])

    def _faults(self, plan: _Plan, lines: layout.Layout) -> int:
        odd = int(np.count_nonzero(lines.widths != plan.width))
        return odd + (lines.head != plan.head) + (lines.tail != plan.tail) + (len(lines.widths) != plan.count)

    def _with(self, **counts: int) -> _Plan | None:
        """The plan under other counts, if it accounts for every number and every line."""
        shape = replace(self._shape, **counts)  # type: ignore[arg-type]
        if "nb_ins" in counts and (declared := shape.node.counts.get("nb_ins")):
            counts_now = {**shape.node.counts, "nb_ins": replace(declared, value=counts["nb_ins"])}
            shape = replace(shape, node=replace(shape.node, counts=counts_now))
        plan = self._plan([shape.cardinality(part.role) for part in self._parts])
        if not plan or plan.head + plan.count * plan.width + plan.tail != len(self._numbers):
            return None
        return plan

    def _wrong_width(self, plan: _Plan) -> bool:
        declared = self._shape.node.counts.get("nb_ins")
        if not declared or not plan.count or self._parts[self._at or 0].role != "value" or self.difference % plan.count:
            return False
        width = plan.width + self.difference // plan.count
        if width < 1 or plan.count < 2 or not layout.fits_exactly(self._edges, plan.head, plan.count, width):
            return False
        if len(self._edges) - 1 == len(self._numbers) > plan.count:
            return False
        related = [(self._last(plan.head + width), f"this line has {counted(width, 'value')}")]
        report_count(
            self._report,
            Code.INPUT_COUNT,
            declared,
            width,
            f"every support vector has {counted(width, 'value')}",
            related,
        )
        return True

    def _wrong_size(self) -> bool:
        """The coefficients and the lines agree on another number of vectors than the classes declare."""
        shape, roles = self._shape, [part.role for part in self._parts]
        if "coefficient" not in roles or not (shape.nb_classes and shape.nb_ins and shape.nb_svs is not None):
            return False
        change, rest = divmod(self.difference, shape.nb_classes - 1 + shape.nb_ins)
        count = shape.nb_svs + change
        if rest or count < 1 or not (plan := self._with(nb_svs=count)):
            return False
        start = 0 if roles.index("coefficient") < (self._at or 0) else plan.head + plan.count * plan.width
        values = self._numbers.values[start : start + count * (shape.nb_classes - 1)]
        by_vector = Convention.COEFFICIENTS_BY_VECTOR in shape.node.conventions
        coefficients = values.reshape(count, -1).T if by_vector else values.reshape(-1, count)
        culprit = signs.wrong_class(coefficients, shape.class_sizes) if shape.class_sizes else None
        if not layout.fits_exactly(self._edges, plan.head, count, plan.width) and not (culprit and count > 5):
            return False
        report_sizes(shape, count, culprit, self._report)
        return True

    def _is_cut_short(self, plan: _Plan) -> bool:
        total, end = len(self._numbers), plan.head + plan.count * plan.width
        if total >= end or (len(self._parts) == 1 and self._block.span.source.data.endswith(b"\n")):
            return False
        if total <= plan.head:
            return True
        return layout.fits_exactly(self._edges, plan.head, (total - 1 - plan.head) // plan.width, plan.width)

    def _truncated(self) -> None:
        total = len(self._numbers)
        ends = list(accumulate(part.count for part in self._parts))
        part = next(part for part, end in zip(self._parts, ends, strict=True) if total < end)
        if total - 1 not in self._numbers.unread:
            self._report.add(
                Code.TRUNCATED_FILE,
                self._last(total).after,
                f"the numbers end among the {part.noun}s: {surplus(self.difference, 'number')}",
                help=f"the file looks cut short; {self._formula()}",
                related=grounds(self._parts),
            )

    def _formula(self) -> str:
        return f"expected {' + '.join(map(str, self._parts))}, found {counted(len(self._numbers), 'number')}"

    def _by_lines(self, plan: _Plan, lines: layout.Layout) -> None:
        at, report = self._at or 0, self._report
        body = self._parts[at]
        if lines.head != plan.head and not self._holds_unread(0, lines.head):
            self._part(self._parts[:at], 0, lines.head)
        if lines.tail != plan.tail and not self._holds_unread(lines.total - lines.tail, lines.total):
            self._part(self._parts[at + 1 :], lines.total - lines.tail, lines.total)
        excused = np.diff(np.searchsorted(self._numbers.unread, lines.edges)) > 0
        odd, found = lines.widths != plan.width, int(lines.edges[-1]) - lines.head
        code = _CODES[body.role]

        def add(line: int) -> None:
            width, name = int(lines.widths[line]), body.width.name if body.width else ""
            start, stop = lines.edges[line : line + 2].tolist()
            report.add(
                code,
                self._stretch(start, stop) if width > plan.width else self._gap(stop),
                f"{self._title(plan, line)} has {counted(width, body.noun)}, but "
                + (f"{name} is {plan.width}" if name else f"must have {plan.width}"),
                label=f"{surplus(width - plan.width, body.noun)} on this line",
                help=f"expected {body}, found {found:,}",
                related=grounds([body]),
            )

        report.each(code, np.flatnonzero(odd & ~excused), add)
        more = len(lines.widths) - plan.count
        if more and not 0 < more <= np.count_nonzero(odd) and not (more < 0 and (lines.widths >= 2 * plan.width).any()):
            self._line_count(plan, lines, body)

    def _line_count(self, plan: _Plan, lines: layout.Layout, body: Cardinality) -> None:
        """Every line is whole, but there are too many or too few."""
        count, are_vectors = len(lines.widths), body.role == "value"
        noun = "support vector" if are_vectors else "line"
        totals = self._shape.declared_vectors() if are_vectors else ()
        span = totals[0].span if totals else self._header([body])
        related = grounds([body])
        if repeated := self._repeated_line(lines.edges, (count - plan.count) * plan.width):
            if are_vectors:
                span = repeated
            else:
                # Two equal features have equal weights, so this may be no fault.
                related.append((repeated, _REPEATS))
        self._report.add(
            Code.SUPPORT_VECTOR_COUNT if are_vectors else Code.WEIGHT_COUNT,
            span,
            f"there are {counted(count, noun)} of {counted(plan.width, body.noun)}, but there must be {plan.count:,}",
            label=_REPEATS if span is repeated else "",
            help=f"{surplus(count - plan.count, 'line')}; expected {body}, found {int(lines.edges[-1]) - lines.head:,}",
            related=_others(related, span),
        )

    def _repeated_line(self, edges: Integers, extra: int) -> Span | None:
        """The first line that repeats the one before, if such lines account for just the `extra` numbers."""
        widths = np.diff(edges)
        if extra < 1 or len(widths) < 2 or (widths != widths[0]).any():
            return None
        rows = self._numbers.values[edges[0] : edges[-1]].reshape(len(widths), -1)
        twins = np.flatnonzero((rows[1:] == rows[:-1]).all(axis=1))
        if len(twins) * int(widths[0]) != extra:
            return None
        return self._numbers.span(int(edges[twins[0] + 1])).whole_line

    def _part(self, parts: Sequence[Cardinality], start: int, stop: int) -> None:
        """The head or the tail has the wrong count."""
        part, found = parts[0], stop - start
        expected = sum(part.count for part in parts)
        difference, related = found - expected, grounds(parts)
        edges = self._edges[(self._edges >= start) & (self._edges <= stop)]
        repeated = self._repeated_line(edges, difference)
        if line := self._odd_line(part, edges, difference):
            span = self._stretch(*line) if difference > 0 else self._gap(line[1])
            label = surplus(difference)
        elif self._block.name or part.role == "weight":
            span, label = self._header(parts), ""
            related += [(repeated, _REPEATS)] if repeated else []
        elif repeated:
            span, label = repeated, _REPEATS
        else:
            span, label = self._stretch(start, stop), f"{surplus(difference)}, on this line or a later one"
        help = f"expected {' + '.join(map(str, parts))}, found {found:,}"
        if part.role == "intercept" and found == 2 * expected:
            help += "; that is one for each ordered pair, but a pair has one intercept, whichever class comes first"
        there = f"{self._block.name} has" if self._block.name and len(self._parts) == 1 else "there are"
        self._report.add(
            _CODES.get(part.role, Code.PROBABILITY_COUNT),
            span,
            f"{there} {counted(found, part.noun)}, but there must be {expected:,}".replace("are 1 ", "is 1 "),
            label=label,
            help=help,
            related=_others(related, span),
        )

    def _odd_line(self, part: Cardinality, edges: Integers, difference: int) -> tuple[int, int] | None:
        """The bounds of the line at fault: the only one, or the one that is unlike the others by the difference."""
        widths = np.diff(edges)
        if len(widths) < 2:
            return int(edges[0]), int(edges[-1])
        if part.role != "coefficient" or not self._shape.nb_classes or abs(difference) > len(self._numbers):
            return None
        for width in (self._shape.nb_svs, self._shape.nb_classes - 1, int(np.median(widths))):
            odd = np.flatnonzero(widths - difference == width)
            if len(odd) == 1 and 2 * np.count_nonzero(widths == width) >= len(widths):
                return int(edges[odd[0]]), int(edges[odd[0] + 1])
        return None

    def _wrapped(self, plan: _Plan) -> bool:
        vector = layout.misaligned_vector(self._edges, plan.head, plan.count, plan.width, plan.tail)
        body = self._parts[self._at or 0]
        if vector is None or plan.width + self.difference < 1:
            return False
        self._report.add(
            _CODES[body.role],
            self._numbers.span(plan.head + vector * plan.width),
            f"{self._title(plan, vector)} has {counted(plan.width + self.difference, body.noun)}, "
            f"but must have {plan.width}",
            label="it starts here",
            help=self._formula(),
            related=grounds(self._parts),
        )
        return True

    def _unplaced(self) -> None:
        total = len(self._numbers)
        if len(self._parts) == 1:
            self._part(self._parts, 0, total)
            return
        help = self._formula()
        if any(part.role == "intercept" and part.count == self.difference for part in self._parts):
            help += "; the surplus is what two intercepts for each pair of classes would give, but a pair has one"
        span = self._header(self._parts)
        self._report.add(
            Code.NUMBER_COUNT,
            span,
            f"{surplus(self.difference, 'number')}, and the line layout does not tell where",
            help=help,
            related=_others(grounds(self._parts), span),
        )


def _others(related: list[tuple[Span, str]], span: Span) -> list[tuple[Span, str]]:
    """Without the note on the place that the diagnostic itself marks."""
    return [note for note in related if note[0] != span]


def report_sizes(shape: Shape, count: int, culprit: tuple[int, int] | None, report: Report) -> None:
    """The class sizes do not add up to the `count` vectors that there are."""
    node, sizes = shape.node, shape.node.class_sizes
    total = node.counts.get("nb_svs")
    found = f"there are {counted(count, 'support vector')}"
    if not sizes:
        report_count(
            report, Code.SUPPORT_VECTOR_COUNT, total or Value(shape.nb_svs or 0, node.span, "nb_SVs"), count, found
        )
        return
    summed = f"{sizes.name or 'the class sizes'} sum{'s' * bool(sizes.name)} to {sum(shape.class_sizes):,}"
    related = declarations([total] if total and total.value == count else [])
    if related:
        found = f"{related[0][1].split()[0]} and the file's lines both say {count:,}"
    size = sizes.items[listed_order(shape)[culprit[0]]] if culprit else None
    if culprit and size:
        names = node.class_names.items if node.class_names else ()
        name = names[listed_order(shape)[culprit[0]]] if len(names) == len(sizes.items) else None
        whose = f"the size of class {quote(name.value) if name else culprit[0]}"
        evidence = "the other classes leave" if size.value > count else "the coefficients' signs show"
        but = f"{evidence} {culprit[1]:,}: {summed}, while {found}"
        report_count(report, Code.CLASS_SIZE, replace(size, name=whose), culprit[1], but, related)
    else:
        # A list under a keyword is marked whole. Sizes between the names are marked one by one.
        related += [] if sizes.name else _others(declarations(sizes.items), sizes.span)
        report.add(Code.CLASS_SIZE, sizes.span, f"{summed}, but {found}", related=related)
