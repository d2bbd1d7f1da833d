"""`info`: reads a file of any kind, data a window at a time, and gathers its facts."""

import json
import os
from collections.abc import Sequence
from typing import Unpack

from ovoparse import api, overwriting, pipeline, streaming
from ovoparse.ast import Document
from ovoparse.diagnostics import Report
from ovoparse.formats.base import FileKind
from ovoparse.inspection.summary.data_facts import data_facts
from ovoparse.inspection.summary.facts import Facts
from ovoparse.inspection.summary.model_facts import model_facts
from ovoparse.inspection.summary.text import summary_text
from ovoparse.loading import load_file
from ovoparse.model import Dataset, Model, Ranges
from ovoparse.reading import Reading
from ovoparse.request import Request, format_for
from ovoparse.system.input import Readable, opened


class Info(Facts):
    """The facts by name, which docs/inspecting.md lists. `str` gives them as the command prints them."""

    def __init__(self, facts: Facts, model: Model | None = None) -> None:
        super().__init__(facts)
        self.model = model
        self._sources: Sequence[Readable] = ()
        """The files that were read, which a plot must not replace."""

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
            from ovoparse.inspection.summary.plot import draw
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
    found = _read(files, api.request_for(FileKind.ANY, options), report)
    report.raise_or_warn()
    assert found is not None
    found._sources = [file for file in files if isinstance(file, str | os.PathLike) and os.path.isfile(file)]
    return found


def _read(sources: Sequence[Readable], request: Request, report: Report) -> Info | None:
    """None only if the report has errors."""
    if len(sources) != 1:
        return _info_of(api.read_files(sources, request, report), report)
    # Opened once, since standard input cannot be read again when its kind is known.
    with opened(sources[0]) as file:
        format = format_for(file, request)
        if format.can_stream(file, request.earlier):
            batches = streaming.batches(file, format, request, report)
            return Info(data_facts(batches, format.name))
        reading = pipeline.run([load_file(file, request, report)], request, report)
        return _info_of(reading, report)


def _info_of(reading: Reading | None, report: Report) -> Info | None:
    if reading is None or report.errors:
        return None
    format = reading.document.format
    set_sizes = [len(example_set) for example_set in reading.data]

    if reading.model:
        reading.require_model(report)
        facts = model_facts(reading.model)
        if set_sizes:
            facts["example_sets"] = set_sizes
        return Info(facts, reading.model)
    if reading.ranges:
        return Info(_range_facts(reading.ranges, format))

    parameters = _stated_parameters(reading.document)
    if not reading.data:
        return Info({"kind": "parameters", "format": format, "parameters": parameters})
    facts = data_facts(reading.data, format)
    if len(set_sizes) > 1:
        facts["example_sets"] = set_sizes
    if parameters:
        facts["parameters"] = parameters
    return Info(facts)


def _stated_parameters(document: Document) -> Facts:
    """The settings for training that a file without a model has, with those of its kernel."""
    settings = document.settings or {}
    parameters: Facts = {name: setting.value for name, setting in settings.items()}
    if document.kernel:
        parameters["kernel"] = document.kernel.name
        parameters |= {parameter.name: parameter.value for parameter in document.kernel.parameters.values()}
    return parameters


def _range_facts(ranges: Ranges, format: str) -> Facts:
    return {
        "kind": "ranges",
        "format": format,
        "nb_ranges": len(ranges.indices),
        "bounds": list(ranges.bounds),
        "target_bounds": list(ranges.target[:2]) if ranges.target else None,
    }
