"""The facts of a file as aligned lines, with long lists cut short."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ovoparse.ast.vocabulary import Task
from ovoparse.checks.columns.index import listed_briefly
from ovoparse.diagnostics.wording import counted, printable, quote
from ovoparse.inspection.summary.facts import Facts, places_of_largest, shown_name
from ovoparse.model.decision import DecisionRule

_MOST_ROWS = 20
"""Of one list, such as the classes, so that a summary stays about a screen long."""
_MOST_TERMS = 16
"""An equation with more than this shows only its `_LARGEST_TERMS`."""
_LARGEST_TERMS = 6

_TASK_WORDS = {
    Task.ONE_CLASS: "one-class",
    Task.SCORE: "a real value (the file does not say whether its sign is a class)",
}
_PROBABILITY_WORDS = {"platt": "Platt scaling", "logistic": "logistic", "density": "from the training data's deciles"}


class Line(NamedTuple):
    """A line without a title goes on with the one above it."""

    title: str
    text: str


def summary_text(facts: Facts) -> str:
    lines = list(_lines(facts))
    width = max(len(line.title) for line in lines)
    return "\n".join(f"{line.title:{width}}  {printable(line.text)}".rstrip() for line in lines)


def _lines(facts: Facts) -> Iterator[Line]:
    yield Line("format", f"{facts['format']} ({facts['kind']})")
    match facts["kind"]:
        case "model":
            yield from _model_lines(facts)
        case "data":
            yield from _data_lines(facts)
        case "ranges":
            yield from _range_lines(facts)
    if set_sizes := facts.get("example_sets"):
        yield Line("example sets", ", ".join(counted(size, "example") for size in set_sizes))
    if parameters := facts.get("parameters"):
        yield Line("parameters", ", ".join(_parameter(name, value) for name, value in parameters.items()))


def _parameter(name: str, value: object) -> str:
    match value:
        case True:
            return name
        case False:
            return f"no {name}"
        case float():
            return f"{name} {value:g}"
    return f"{name} {value}"


def _count_table(counts: Sequence[tuple[str, int]], noun: str) -> Iterator[Line]:
    """A line for each name, with the last digits of the counts one above the other."""
    shown = [(shown_name(name), count) for name, count in counts[:_MOST_ROWS]]
    name_width = max(len(name) for name, _ in shown)
    count_width = max(len(f"{count:,}") for _, count in shown)
    for name, count in shown:
        number, _, unit = counted(count, noun).partition(" ")
        yield Line("", f"{name:{name_width}}  {number:>{count_width}} {unit}")
    yield from _rest_of(len(counts))


def _rest_of(nb_rows: int) -> Iterator[Line]:
    if nb_rows > _MOST_ROWS:
        yield Line("", f"… and {nb_rows - _MOST_ROWS:,} more")


# ---- Models


def _model_lines(facts: Facts) -> Iterator[Line]:
    yield Line("task", _TASK_WORDS.get(facts["task"]) or facts["task"])
    yield Line("kernel", f"{facts['kernel']['type']}: K(x,s) = {facts['kernel']['formula']}")
    yield Line("inputs", _inputs(facts))
    if facts["standardized"]:
        yield Line("scaling", "each input x becomes (x − mean)/deviation, inside the model")
    if facts["nb_svs"] is not None:
        yield Line("support vectors", _support_vectors(facts))
    if facts["task"] == Task.CLASSIFICATION:
        yield from _class_lines(facts)
    yield Line("decision", _decision(facts))
    if facts["hyperplanes"] is not None:
        yield from _hyperplane_lines(facts["hyperplanes"], is_standardized=facts["standardized"])
    elif len(facts["intercepts"]) == 1:
        yield Line("", _expansion(facts["intercepts"][0], facts["output"]))
    if facts["probability"]:
        yield Line("probabilities", _PROBABILITY_WORDS[facts["probability"]])


def _inputs(facts: Facts) -> str:
    if facts["index_base"] is None:
        return f"{facts['nb_ins']:,}"
    return f"{facts['nb_ins']:,} or more, indices from {facts['index_base']}"


def _support_vectors(facts: Facts) -> str:
    if facts["nb_svs"] == facts["nb_rows"]:
        return f"{facts['nb_svs']:,}"
    return f"{facts['nb_svs']:,} of {facts['nb_rows']:,} rows"


def _class_lines(facts: Facts) -> Iterator[Line]:
    classes = facts["classes"]
    if facts["nb_svs"] is not None:
        yield Line("classes", f"{len(classes):,}")
        yield from _count_table([(entry["name"], entry["nb_svs"]) for entry in classes], "support vector")
        return
    names = [entry["name"] for entry in classes[:_MOST_ROWS]]
    if len(classes) > _MOST_ROWS:
        names.append("…")
    yield Line("classes", f"{len(classes):,}: {', '.join(names)}")


def _decision(facts: Facts) -> str:
    names = [entry["name"] for entry in facts["classes"]]
    match facts["decision"]:
        case DecisionRule.SIGN:
            positive = facts["positive"]
            negative = names[1] if names[0] == positive else names[0]
            return f"class {quote(positive)} if f(x) > 0, else class {quote(negative)}"
        case DecisionRule.VOTE:
            return f"{len(facts['intercepts']):,} pairs of classes vote; f(x) > 0 is a vote for the first of the pair"
        case DecisionRule.HIGHEST:
            return "the class with the highest f(x)"
        case DecisionRule.CONSTANT:
            return f"always class {quote(names[0])}"
    return _bounded_value(facts["output"])


def _bounded_value(output: Mapping[str, float | None]) -> str:
    words = {"floor": "at least", "ceiling": "at most"}
    bounds = [f"{word} {output[key]:g}" for key, word in words.items() if output[key] is not None]
    if not bounds:
        return "the value f(x)"
    return "the value f(x), but " + " and ".join(bounds)


def _term(number: float) -> str:
    """A number with its sign set apart, to be added to what stands before it."""
    sign = "−" if number < 0 else "+"
    return f"{sign} {abs(number):g}"


def _expansion(intercept: float, output: Mapping[str, float]) -> str:
    value = f"Σ coefficient·K(x,s) {_term(intercept)}"
    if output["factor"] == 1 and not output["shift"]:
        return f"f(x) = {value}"
    return f"f(x) = {output['factor']:g}·({value}) {_term(output['shift'])}"


def _hyperplane_lines(planes: Sequence[Facts], *, is_standardized: bool) -> Iterator[Line]:
    texts = []
    if is_standardized:
        texts.append("on the inputs as they are, with the scaling folded in")
    if len(planes) == 1:
        title = "hyperplane"
        texts.append(_equation(planes[0]))
    else:
        title = "hyperplanes"
        texts += [f"{_contest(plane)}: {_equation(plane)}" for plane in planes[:_MOST_ROWS]]

    yield Line(title, texts[0])
    yield from (Line("", text) for text in texts[1:])
    yield from _rest_of(len(planes))
    if len(planes) > _MOST_ROWS or any(np.count_nonzero(plane["weights"]) > _MOST_TERMS for plane in planes):
        yield Line("", "these are the largest weights; --json has them all")


def _contest(plane: Facts) -> str:
    sides = plane["positive"], plane["negative"]
    return " against ".join(quote(name) for name in sides if name is not None)


def _equation(plane: Facts) -> str:
    weights = plane["weights"]
    nonzero = np.flatnonzero(weights)
    shown = nonzero if len(nonzero) <= _MOST_TERMS else places_of_largest(weights, _LARGEST_TERMS)

    terms = [f"{_term(weights[place])}·x{plane['indices'][place]}" for place in shown]
    if len(shown) < len(nonzero):
        terms.append(f"+ {len(nonzero) - len(shown):,} more")
    terms.append(_term(plane["intercept"]))

    # The first term has no plus, and its minus stands close.
    sign, _, rest = " ".join(terms).partition(" ")
    return f"f(x) = {sign.removeprefix('+')}{rest}"


# ---- Data and ranges


def _data_lines(facts: Facts) -> Iterator[Line]:
    yield Line("examples", f"{facts['nb_examples']:,}")
    yield Line("features", _features(facts))
    if facts["passed_over"]:
        yield Line("left out", listed_briefly(facts["passed_over"]))
    yield Line("density", f"{100 * facts['density']:.3g}% ({counted(facts['nb_nonzero'], 'value')} other than 0)")
    if values := facts["values"]:
        yield Line("values", f"{values['min']:g} to {values['max']:g}")
    if facts["nb_not_finite"]:
        yield Line("not finite", counted(facts["nb_not_finite"], "value"))
    yield from _label_lines(facts)
    if facts["nb_queries"]:
        yield Line("queries", f"{facts['nb_queries']:,}")
    if facts["nb_comments"]:
        yield Line("comments", f"on {counted(facts['nb_comments'], 'example')}")


def _features(facts: Facts) -> str:
    width = f"{facts['nb_ins']:,}"
    if facts["width_is_inferred"]:
        width += " (inferred from the highest index)"
    if facts["index_base"] is None:
        return f"{width}, dense"
    return f"{width}, sparse, indices from {facts['index_base']}"


def _label_lines(facts: Facts) -> Iterator[Line]:
    labels = facts["labels"]
    targets = facts["targets"]
    if labels:
        text = f"{len(labels):,}"
        if facts["multilabel"]:
            text += ", in lists"
        yield Line("labels", text)
        yield from _count_table(list(labels.items()), "example")
    # Many whole numbers may as well be a regression's targets, so they are shown both ways.
    if targets and (not labels or len(labels) > _MOST_ROWS):
        yield Line("targets", f"{targets['min']:g} to {targets['max']:g}, mean {targets['mean']:g}")
    elif not labels:
        yield Line("labels", "too many to count" if facts["nb_labelled"] else "none")


def _range_lines(facts: Facts) -> Iterator[Line]:
    low, high = facts["bounds"]
    yield Line("features", f"{facts['nb_ranges']:,}, scaled to {low:g}..{high:g}")
    if facts["target_bounds"]:
        low, high = facts["target_bounds"]
        yield Line("target", f"scaled to {low:g}..{high:g}")
