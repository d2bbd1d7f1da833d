"""The formats that can be written, one class each, and the choice among them.

A class says what its format can hold, and brings content into its shape. `ovoparse.formats.writers` spells the text.
"""

import os
from collections.abc import Sequence
from typing import TypeVar

from ovoparse.conversion.files import Writable, content_suffix
from ovoparse.conversion.formats.liblinear import Liblinear
from ovoparse.conversion.formats.libsvm import Libsvm
from ovoparse.conversion.formats.mysvm import MySvmData, MySvmModel
from ovoparse.conversion.formats.ovo import Ovo
from ovoparse.conversion.formats.svm_scale import SvmScale
from ovoparse.conversion.formats.svmlight.data import SvmlightData
from ovoparse.conversion.formats.svmlight.model import SvmlightModel
from ovoparse.conversion.formats.tables import Csv, SaverData
from ovoparse.conversion.options import TOOL_TITLES, WriteOptions
from ovoparse.conversion.output_format import Content, OutputFormat
from ovoparse.diagnostics.wording import listed
from ovoparse.formats import Format, registry

AnyFormat = TypeVar("AnyFormat", bound=OutputFormat)

# In the order of preference: the first of each is for content that came from no file.
MODEL_FORMATS = (Libsvm(), Ovo(), Liblinear(), SvmlightModel(), MySvmModel())
DATA_FORMATS = (SvmlightData(), Csv(), SaverData(), MySvmData())
RANGE_FORMATS = (SvmScale(),)

_ALL: tuple[OutputFormat, ...] = (*MODEL_FORMATS, *DATA_FORMATS, *RANGE_FORMATS)


def _names(formats: Sequence[OutputFormat]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(format.name for format in formats))


FORMATS = _names(_ALL)


def formats_for_name(target: Writable) -> tuple[str, ...]:
    """The names of the formats that a file's suffix may stand for."""
    if not isinstance(target, str | os.PathLike):
        return ()
    suffix = content_suffix(target)
    return _names([format for format in _ALL if suffix in format.suffixes])


def holds_only_data(name: str | None) -> bool:
    return name in _names(DATA_FORMATS) and name not in _names(MODEL_FORMATS)


def output_format_of(format: Format, candidates: Sequence[AnyFormat]) -> AnyFormat | None:
    """The candidate that writes what `format` reads, if any."""
    # A user's grammar is named after its file, which proves nothing.
    if not registry.is_builtin(format):
        return None
    return next((candidate for candidate in candidates if candidate.name == format.name), None)


def chosen_format(
    candidates: Sequence[AnyFormat],
    *,
    asked: str | None,
    suggested: Sequence[str],
    own: str,
    options: WriteOptions,
) -> AnyFormat:
    """The format that is asked for; or else one that the tool reads, or that the suffix suggests, or any.

    `candidates` are all the formats for the content. Where several of them would do, its `own` one is preferred.
    """
    if asked is not None and asked not in FORMATS:
        raise ValueError(f"{asked!r} cannot be written; the formats that can are {listed(FORMATS, 'and')}")
    content = candidates[0].content
    read_by_tool = _names([format for format in _ALL if options.tool in format.tools])
    wanted = (asked,) if asked else read_by_tool or suggested or _names(candidates)

    suitable = [format for format in candidates if format.name in wanted]
    if not suitable:
        raise ValueError(f"{wanted[0]} does not hold {content.noun}; write {listed(_names(candidates))}")
    chosen = next((format for format in suitable if format.name == own), suitable[0])

    if options.tool and options.tool not in chosen.tools:
        raise ValueError(f"{TOOL_TITLES[options.tool]} reads {listed(read_by_tool, 'and')}, not {chosen.name}")
    _check_options_apply(options, content)
    return chosen


def _check_options_apply(options: WriteOptions, content: Content) -> None:
    if options.task and content != Content.MODEL:
        raise ValueError(f"a task belongs to a model, not to {content.noun}")
    if content == Content.RANGES and not options.are_default:
        raise ValueError("ranges are written as they are, and take no options")
