"""`info`: reads a file of any kind, data a window at a time, and gathers its facts."""

import json
import os
from collections.abc import Mapping, Sequence
from typing import Any, Unpack

from ovoparse import api, overwriting, pipeline, streaming
from ovoparse.checks.document import Checked
from ovoparse.diagnostics import Report
from ovoparse.inspection.data_facts import data_facts
from ovoparse.inspection.model_facts import model_facts
from ovoparse.inspection.summary_text import summary_text
from ovoparse.model import Dataset, Model, Ranges
from ovoparse.request import Request, format_for
from ovoparse.system.input import Readable, opened


class Info(dict[str, Any]):
    """The facts by name, which docs/inspecting.md lists. `str` gives them as the command prints them."""

    def __init__(self, facts: Mapping[str, Any], model: Model | None = None) -> None:
        super().__init__(facts)
        self.model = model
        self._sources: Sequence[Readable] = ()

    def __str__(self) -> str:
        return summary_text(self)

    def to_json(self) -> str:
        return json.dumps(self, default=lambda array: array.tolist(), allow_nan=False)

    def plot(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """Draw a model, or the labels of a data set. The path's suffix gives the picture's format."""
        if not overwrite:
            overwriting.protect_inputs(path, self._sources)
            overwriting.protect_model(path)
        try:
            from ovoparse.inspection.plot import draw
        except ModuleNotFoundError as error:
            raise ImportError('a plot needs matplotlib: pip install ".[plot]"') from error
        draw(self, self.model, path)


def info(*sources: Readable | Model | Dataset, **options: Unpack[api.ReadOptions]) -> Info:
    """What a file holds, or several that belong together, or a Model or a Dataset. Raises `InvalidFile`."""
    match sources:
        case [Model() as model]:
            return Info(model_facts(model), model)
        case [Dataset() as data]:
            return Info(data_facts([data], data.format))
    files = [source for source in sources if not isinstance(source, Model | Dataset)]
    if len(files) < len(sources):
        raise TypeError("give one Model, one Dataset, or files")
    report = Report()
    found = _read(files, api.request_for("any", options), report)
    report.raise_or_warn()
    assert found is not None
    found._sources = [file for file in files if isinstance(file, str | os.PathLike) and os.path.isfile(file)]
    return found


def _read(sources: Sequence[Readable], request: Request, report: Report) -> Info | None:
    if len(sources) != 1:
        return _of_whole(api.examine(sources, request, report), report)
    # Opened once, since standard input cannot be read again when its kind is known.
    with opened(sources[0]) as file:
        format = format_for(file, request)
        if streaming.streams(file, format, request):
            return Info(data_facts(streaming.batches(file, format, request, report), format.name))
        return _of_whole(pipeline.examine([pipeline.load(file, request, report)], request, report), report)


def _of_whole(checked: Checked | None, report: Report) -> Info | None:
    if checked is None or report.errors:
        return None
    document = checked.document
    if checked.model:
        pipeline.require_model(checked, report)
        others = {"example_sets": list(map(len, checked.data))} if checked.data else {}
        return Info(model_facts(checked.model) | others, checked.model)
    if checked.ranges:
        return Info(_range_facts(checked.ranges, document.format))
    settings = {"parameters": {name: given.value for name, given in (document.settings or {}).items()}}
    if document.kernel:
        stated = {given.name: given.value for given in document.kernel.parameters.values()}
        settings["parameters"] |= {"kernel": document.kernel.name, **stated}
    if not checked.data:
        return Info({"kind": "parameters", "format": document.format, **settings})
    sets = {"example_sets": list(map(len, checked.data))} if len(checked.data) > 1 else {}
    return Info({**data_facts(checked.data, document.format), **sets, **(settings if settings["parameters"] else {})})


def _range_facts(ranges: Ranges, format: str) -> dict[str, Any]:
    return {
        "kind": "ranges",
        "format": format,
        "nb_ranges": len(ranges.indices),
        "bounds": list(ranges.bounds),
        "target_bounds": list(ranges.target[:2]) if ranges.target else None,
    }
