"""Examples, with their targets and what else their file said about each."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ovoparse.diagnostics.wording import counted
from ovoparse.model.intake import as_finite
from ovoparse.model.labels import Labels
from ovoparse.model.matrix import Floats, Matrix, Sparse, copied, require_finite, stack

_PER_ROW = {"y": 0.0, "qid": 0, "sid": 0, "cost": 1.0, "remarks": None, "alpha": 0.0, "label_texts": None}
"""What a row may have, and what stands for it in a row that has none."""
_NEVER_FILLED_IN = ("y", "label_texts")
"""Any target that we put in would be a guess."""


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """Column j of `X` is the feature with index j + `index_base`.

    `y` is floats, or texts where a label is a word, or tuples for lists of labels, or None.
    `remarks` has each row's comment as its file had it, from the opening sign on.

    The constructor takes array-likes, SciPy matrices and DataFrames, whose column names become `feature_names`.
    It copies them, and raises a ValueError for parts that are unsound or do not fit together.
    """

    features: Matrix
    y: Labels | None = None
    qid: NDArray[np.int64] | None = None
    sid: NDArray[np.int64] | None = None
    cost: Floats | None = None
    remarks: Sequence[bytes | None] | None = None
    alpha: Floats | None = None
    index_base: int = 1
    width_is_inferred: bool = False
    """Whether the width is only the highest index that occurs, so that there may be more features."""
    format: str = field(default="", compare=False)
    feature_names: tuple[str, ...] = ()
    label_texts: Labels | None = None
    """Each row's label as a table spelt it, such as `01`, in an array of objects."""
    passed_over: tuple[str, ...] = ()
    """What the file held that a Dataset does not, in words: "the title", "the column `id`"."""
    is_checked: bool = False
    """Set by the package's own code, whose parts need no second check and no copy. `replace` carries it along."""

    def __post_init__(self) -> None:
        if self.is_checked:
            return
        # This is the way for a frozen dataclass to finish its own fields.
        for name, part in self._sound_parts().items():
            object.__setattr__(self, name, copied(part))
        object.__setattr__(self, "is_checked", True)
        require_finite(self.features)
        for name in ("y", "cost", "alpha"):
            numbers = getattr(self, name)
            if numbers is not None and numbers.dtype == np.float64:
                as_finite(numbers, name)

    def rechecked(self) -> "Dataset":
        """The data after the checks that `dataclasses.replace` passes by. NaN stays, as `allow_nan` lets it in."""
        return replace(self, **self._sound_parts())

    def _sound_parts(self) -> dict[str, Any]:
        # Data that comes from a file never needs this module, and is spared the import.
        from ovoparse.model.dataset_parts import sound_parts

        return sound_parts({part.name: getattr(self, part.name) for part in fields(self)})

    def __len__(self) -> int:
        return len(self.features)

    def __getitem__(self, rows: slice) -> "Dataset":
        if not isinstance(rows, slice) or rows.step not in (None, 1):
            raise TypeError("a Dataset takes only a slice of consecutive rows")
        parts = {name: getattr(self, name) for name in ("features", *_PER_ROW)}
        sliced = {name: part[rows] for name, part in parts.items() if part is not None}
        return replace(self, **sliced)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self), self.features.shape[1]

    @cached_property
    def X(self) -> Any:
        """A SciPy CSR matrix for a sparse file and an array for a dense one, of float64."""
        return self.features.tocsr() if isinstance(self.features, Sparse) else self.features

    @cached_property
    def comments(self) -> list[str | None]:
        """Each row's comment, or None."""
        if self.remarks is None:
            return [None] * len(self)
        return [_comment_in(remark) for remark in self.remarks]

    def __repr__(self) -> str:
        facts = [f"{counted(len(self), 'example')} × {counted(self.shape[1], 'feature')}"]
        if isinstance(self.features, Sparse):
            facts.append(f"sparse, indices from {self.index_base}")
        else:
            facts.append("dense")
        extras = [name for name in ("y", "qid", "sid", "cost", "alpha") if getattr(self, name) is not None]
        if self.remarks is not None:
            extras.append("comments")
        if extras:
            facts.append(f"with {', '.join(extras)}")
        return f"<Dataset: {', '.join(facts)}>"


def _comment_in(remark: bytes | None) -> str | None:
    if remark is None:
        return None
    return remark.removeprefix(b"#").strip().decode("utf-8", "surrogateescape")


def concatenate(parts: Sequence[Dataset]) -> Dataset:
    """The rows of all. There are targets only if every part has them."""
    if len(parts) == 1:
        return parts[0]
    width = max(part.shape[1] for part in parts)
    features = stack([part.features for part in parts], width)
    passed_over = tuple(dict.fromkeys(item for part in parts for item in part.passed_over))
    per_row = {name: _joined(parts, name) for name in _PER_ROW}
    return replace(parts[0], features=features, passed_over=passed_over, **per_row)


def _joined(parts: Sequence[Dataset], name: str) -> Any:
    """The field `name` of all the parts, or None."""
    lacks_it = [getattr(part, name) is None for part in parts]
    if all(lacks_it) or (any(lacks_it) and name in _NEVER_FILLED_IN):
        return None
    pieces = []
    for part in parts:
        values = getattr(part, name)
        pieces.append(np.full(len(part), _PER_ROW[name]) if values is None else values)
    if name == "remarks":
        return [remark for piece in pieces for remark in piece]
    return np.concatenate(pieces)
