"""The facts of a file as aligned lines, with long lists cut short."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from ovoparse.diagnostics.wording import counted, printable, quote

Facts = Mapping[str, Any]
Lines = Iterator[tuple[str, str]]

_MOST_ROWS, _MOST_TERMS, _LARGEST = 20, 16, 6
_TASKS = {"one_class": "one-class", "score": "a real value (the file does not say whether its sign is a class)"}
_PROBABILITIES = {"platt": "Platt scaling", "logistic": "logistic", "density": "from the training data's deciles"}


def summary_text(facts: Facts) -> str:
    body = {"model": _model, "data": _data, "ranges": _ranges}.get(facts["kind"])
    lines = [("format", f"{facts['format']} ({facts['kind']})"), *(body(facts) if body else ())]
    if sets := facts.get("example_sets"):
        lines.append(("example sets", ", ".join(counted(size, "example") for size in sets)))
    if parameters := facts.get("parameters"):
        lines.append(("parameters", ", ".join(_setting(*entry) for entry in parameters.items())))
    width = max(len(title) for title, _ in lines)
    return "\n".join(f"{title:{width}}  {printable(text)}".rstrip() for title, text in lines)


def _setting(name: str, value: Any) -> str:
    if isinstance(value, bool):
        return name if value else f"no {name}"
    return f"{name} {value:g}" if isinstance(value, float) else f"{name} {value}"


def _counts(counts: Sequence[tuple[str, int]], noun: str) -> Lines:
    names = [quote(name)[1:-1] for name, _ in counts[:_MOST_ROWS]]
    width, digits = max(map(len, names)), max(len(f"{count:,}") for _, count in counts[:_MOST_ROWS])
    for name, (_, count) in zip(names, counts, strict=False):
        yield "", f"{name:{width}}  {' ' * (digits - len(f'{count:,}'))}{counted(count, noun)}"
    if len(counts) > _MOST_ROWS:
        yield "", f"… and {len(counts) - _MOST_ROWS:,} more"


def _model(facts: Facts) -> Lines:
    yield "task", _TASKS.get(facts["task"]) or facts["task"]
    yield "kernel", f"{facts['kernel']['type']}: K(x,s) = {facts['kernel']['formula']}"
    base = facts["index_base"]
    yield "inputs", f"{facts['nb_ins']:,}" + ("" if base is None else f" or more, indices from {base}")
    if facts["standardized"]:
        yield "scaling", "each input to mean 0 and deviation 1, inside the model"
    if (count := facts["nb_svs"]) is not None:
        yield "support vectors", f"{count:,}" + f" of {facts['nb_rows']:,} rows" * (count != facts["nb_rows"])
    classes = [(entry["name"], entry["nb_svs"]) for entry in facts["classes"]]
    if facts["task"] == "classification" and count is not None:
        yield "classes", f"{len(classes):,}"
        yield from _counts(classes, "support vector")
    elif facts["task"] == "classification":
        names = ", ".join(name for name, _ in classes[:_MOST_ROWS]) + ", …" * (len(classes) > _MOST_ROWS)
        yield "classes", f"{len(classes):,}: {names}"
    yield "decision", _decision(facts)
    if facts["hyperplanes"] is not None:
        yield from _hyperplanes(facts["hyperplanes"], facts["standardized"])
    elif len(facts["intercepts"]) == 1:
        output = facts["output"]
        value = f"Σ coefficient·K(x,s) {_signed(facts['intercepts'][0])}"
        plain = output["factor"] == 1 and not output["shift"]
        yield "", "f(x) = " + (value if plain else f"{output['factor']:g}·({value}) {_signed(output['shift'])}")
    if facts["probability"]:
        yield "probabilities", _PROBABILITIES[facts["probability"]]


def _decision(facts: Facts) -> str:
    names, floor = [entry["name"] for entry in facts["classes"]], facts["output"]["floor"]
    match facts["decision"]:
        case "sign":
            other = names[names[0] == facts["positive"]]
            return f"class {quote(facts['positive'])} if f(x) > 0, else class {quote(other)}"
        case "vote":
            return f"{len(facts['intercepts']):,} pairs of classes vote; f(x) > 0 is a vote for the first of the pair"
        case "highest":
            return "the class with the highest f(x)"
        case "constant":
            return f"always class {quote(names[0])}"
    return "the value f(x)" + ("" if floor is None else f", but at least {floor:g}")


def _signed(number: float) -> str:
    return f"{'−' if number < 0 else '+'} {abs(number):g}"


def _hyperplanes(planes: Sequence[Facts], standardized: bool) -> Lines:
    title = "hyperplane" + "s" * (len(planes) > 1)
    if standardized:
        yield title, "on the inputs as they are, with the scaling folded in"
    for number, plane in enumerate(planes[:_MOST_ROWS]):
        sides = " against ".join(quote(plane[side]) for side in ("positive", "negative") if plane[side] is not None)
        yield title * (not number and not standardized), f"{sides}: " * (len(planes) > 1) + _equation(plane)
    if len(planes) > _MOST_ROWS:
        yield "", f"… and {len(planes) - _MOST_ROWS:,} more"
    if len(planes) > _MOST_ROWS or any(np.count_nonzero(plane["weights"]) > _MOST_TERMS for plane in planes):
        yield "", "these are the largest weights; --json has them all"


def _equation(plane: Facts) -> str:
    weights, indices = plane["weights"], plane["indices"]
    shown = np.flatnonzero(weights)
    left = len(shown) - _LARGEST if len(shown) > _MOST_TERMS else 0
    if left:
        shown = largest(weights, _LARGEST)
    terms = [f"{_signed(weights[place])}·x{indices[place]}" for place in shown] + [f"+ {left:,} more"] * (left > 0)
    text = " ".join([*terms, _signed(plane["intercept"])])
    return "f(x) = " + "−" * text.startswith("−") + text[2:]


def largest(weights: Any, count: int) -> Any:
    """The places of the weights of greatest magnitude, the greatest first."""
    sizes = -abs(weights)
    places = np.sort(np.argpartition(sizes, count)[:count]) if len(sizes) > count else np.arange(len(sizes))
    return places[np.argsort(sizes[places], kind="stable")]


def _data(facts: Facts) -> Lines:
    yield "examples", f"{facts['nb_examples']:,}"
    layout = "dense" if facts["index_base"] is None else f"sparse, indices from {facts['index_base']}"
    inferred = " (inferred from the highest index)" * facts["width_is_inferred"]
    yield "features", f"{facts['nb_ins']:,}{inferred}, {layout}"
    yield "density", f"{100 * facts['density']:.3g}% ({counted(facts['nb_nonzero'], 'value')} other than 0)"
    if values := facts["values"]:
        yield "values", f"{values['min']:g} to {values['max']:g}"
    if facts["nb_not_finite"]:
        yield "not finite", counted(facts["nb_not_finite"], "value")
    labels, targets = facts["labels"], facts["targets"]
    if labels:
        yield "labels", f"{len(labels):,}" + ", in lists" * facts["multilabel"]
        yield from _counts(list(labels.items()), "example")
    if targets and (not labels or len(labels) > _MOST_ROWS):
        yield "targets", f"{targets['min']:g} to {targets['max']:g}, mean {targets['mean']:g}"
    elif not labels:
        yield "labels", "too many to count" if facts["nb_labelled"] else "none"
    if facts["nb_queries"]:
        yield "queries", f"{facts['nb_queries']:,}"
    if facts["nb_comments"]:
        yield "comments", f"on {counted(facts['nb_comments'], 'example')}"


def _ranges(facts: Facts) -> Lines:
    yield "features", "{:,}, scaled to {:g}..{:g}".format(facts["nb_ranges"], *facts["bounds"])
    if facts["target_bounds"]:
        yield "target", "scaled to {:g}..{:g}".format(*facts["target_bounds"])
