"""Where `convert` writes, and whether what is there already may be replaced."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import PurePath

from ovoparse import overwriting
from ovoparse.conversion import files
from ovoparse.conversion.files import Writable
from ovoparse.conversion.options import Kind
from ovoparse.system.output import Stamp, require_writable


@dataclass(frozen=True)
class Destination:
    """`stamp` is that of a target which is also an input, from before it was read."""

    target: Writable
    sources: Sequence[object]
    overwrite: bool
    stamp: Stamp | None = None

    @staticmethod
    def of(target: Writable, sources: Sequence[object], grammar: object, overwrite: bool) -> "Destination":
        """Refuses at once what no conversion could make right."""
        inputs = [*sources, grammar]
        if not (overwriting.is_named_file(target) and isinstance(target, str | os.PathLike)):
            overwriting.protect_inputs(target, inputs)
            return Destination(target, sources, overwrite)
        require_writable(target)
        # One name given twice is no accident. Another name for the same file, or one of several inputs, may be.
        is_in_place = len(sources) == 1 and _path(sources[0]) == PurePath(target)
        if not (overwrite or is_in_place):
            overwriting.protect_inputs(target, inputs)
        stamp = Stamp.of(target) if overwriting.is_input(target, inputs) else None
        return Destination(target, sources, overwrite, stamp)

    def write(self, chunks: Iterable[bytes], kind: Kind, format: str, losses: Sequence[str] = ()) -> None:
        target = self.target
        doubt = None if self.overwrite else self._doubt(kind, format, losses)
        if doubt is None:
            files.write(chunks, target, unchanged_since=self.stamp)
        elif isinstance(target, str | os.PathLike) and files.holds(target, chunks):
            # The same conversion, run again. A build tool must still see that it has run.
            os.utime(target)
        else:
            raise overwriting.refusal(target, doubt)

    def _doubt(self, kind: Kind, format: str, losses: Sequence[str]) -> str | None:
        """Why replacing the target may be an accident."""
        target = _path(self.target)
        if target is None or not overwriting.is_named_file(self.target) or not os.path.getsize(target):
            return None
        if self.stamp is not None:
            return f"is the input, and its rewriting would not say the same ({losses[0]})" if losses else None
        if any(_suffix(source) == _suffix(target) for source in map(_path, self.sources) if source):
            # The shell makes `convert *.mdl` into `convert a.mdl b.mdl`.
            return "exists, and is named like an input"
        old = overwriting.content_of(target)
        if old and old.is_model and (kind, format) != ("model", old.format):
            return f"holds a model ({old.format})"
        return None


def _path(file: object) -> PurePath | None:
    if isinstance(file, str | os.PathLike) and file != "-" and os.path.isfile(file):
        return PurePath(file)
    return None


def _suffix(path: PurePath) -> str:
    """The one that says what a file holds. Names such as `model.1` and `model.2` have none."""
    if path.suffix.lower() in files.PACKED:
        path = PurePath(path.stem)
    suffix = path.suffix.lower()
    return "" if suffix[1:2].isdigit() else suffix
