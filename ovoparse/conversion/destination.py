"""Where `convert` writes, and whether what is there already may be replaced."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import PurePath

from ovoparse import overwriting
from ovoparse.conversion import files
from ovoparse.conversion.files import Writable
from ovoparse.conversion.output_format import Content, OutputFormat
from ovoparse.system.output import Stamp, require_writable


@dataclass(frozen=True)
class Destination:
    """The target of a conversion, with what it takes to tell whether it is named by accident."""

    target: Writable
    sources: Sequence[object]
    overwrite: bool
    input_stamp: Stamp | None = None
    """If the target is also an input, its state from before it was read."""

    @staticmethod
    def of(target: Writable, sources: Sequence[object], *, grammar: object, overwrite: bool) -> "Destination":
        """Refuses at once what no conversion could make right."""
        inputs = [*sources, grammar]
        if not (overwriting.is_named_file(target) and isinstance(target, str | os.PathLike)):
            overwriting.protect_inputs(target, inputs)
            return Destination(target, sources, overwrite)

        require_writable(target)
        # One name given twice is no accident. Another name for the same file, or one of several inputs, may be.
        is_in_place = len(sources) == 1 and _existing_path(sources[0]) == PurePath(target)
        if not (overwrite or is_in_place):
            overwriting.protect_inputs(target, inputs)
        if overwriting.is_input(target, inputs):
            return Destination(target, sources, overwrite, input_stamp=Stamp.of(target))
        return Destination(target, sources, overwrite)

    def write(self, chunks: Iterable[bytes], format: OutputFormat, losses: Sequence[str] = ()) -> None:
        """`losses` are the notes on what the source says and the chunks do not."""
        objection = self._objection(format, losses)
        if objection is None:
            files.write(chunks, self.target, unchanged_since=self.input_stamp)
        elif isinstance(self.target, str | os.PathLike) and files.holds(self.target, chunks):
            # The same conversion, run again. A build tool must still see that it has run.
            os.utime(self.target)
        else:
            raise overwriting.refusal(self.target, objection)

    def _objection(self, format: OutputFormat, losses: Sequence[str]) -> str | None:
        """Why replacing the target may be an accident, if it may."""
        if self.overwrite:
            return None
        path = _existing_path(self.target)
        if path is None or not overwriting.is_named_file(self.target) or not os.path.getsize(path):
            return None

        if self.input_stamp is not None:
            if losses:
                return f"is the input, and its rewriting would not say the same ({losses[0]})"
            return None

        if self._is_named_like_a_source(path):
            # The shell makes `convert *.mdl` into `convert a.mdl b.mdl`.
            return "exists, and is named like an input"

        old = overwriting.content_of(path)
        if old is None or not old.is_model:
            return None
        is_same_kind_of_model = format.content == Content.MODEL and format.name == old.format
        return None if is_same_kind_of_model else f"holds a model ({old.format})"

    def _is_named_like_a_source(self, path: PurePath) -> bool:
        source_paths = filter(None, map(_existing_path, self.sources))
        return _kind_suffix(path) in map(_kind_suffix, source_paths)


def _existing_path(file: object) -> PurePath | None:
    if isinstance(file, str | os.PathLike) and file != "-" and os.path.isfile(file):
        return PurePath(file)
    return None


def _kind_suffix(path: PurePath) -> str:
    """The suffix that files of one kind share. Numbered names, such as `model.1` and `model.2`, have none."""
    suffix = files.content_suffix(path)
    is_numbered = suffix[1:2].isdigit()
    return "" if is_numbered else suffix
