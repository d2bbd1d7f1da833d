"""Examples, with their targets and what else their file said about each."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ovoparse.diagnostics.wording import counted
from ovoparse.model.intake import as_finite
from ovoparse.model.matrix import Floats, Matrix, Sparse, copied, require_finite, stack

_PER_ROW = {"y": 0.0, "qid": 0, "sid": 0, "cost": 1.0, "remarks": None, "alpha": 0.0, "label_texts": None}
"""What a row may have, and what stands for it in a row that has none."""


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """Column j of `X` is the feature with index j + `index_base`.

    `y` is floats, or texts where a label is a word, or tuples for lists of labels, or None.
    `remarks` has each row's comment as its file had it, from the opening sign on.

    The constructor takes array-likes, SciPy matrices and DataFrames, whose column names become `feature_names`.
    It copies them, and raises a ValueError for parts that are unsound or do not fit together.
    """

    features: Matrix
    y: NDArray[Any] | None = None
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
    label_texts: NDArray[Any] | None = None
    """Each row's label as a table spelt it, such as `01`, in an array of objects."""
    passed_over: tuple[str, ...] = ()
    """What the file held that a Dataset does not, in words: "the title", "the column `id`"."""
    is_checked: bool = False
    """Set by the package's own code, whose parts need no second check and no copy. `replace` carries it along."""

    def __post_init__(self) -> None:
        if self.is_checked:
            return
        # A frozen dataclass can only be written to through its dictionary.
        vars(self).update({name: copied(part) for name, part in self._sound_parts().items()}, is_checked=True)
        require_finite(self.features)
        for name in ("y", "cost", "alpha"):
            if (part := getattr(self, name)) is not None and part.dtype == np.float64:
                as_finite(part, name)

    def rechecked(self) -> "Dataset":
        """The data after the checks that `dataclasses.replace` passes by. NaN stays, as `allow_nan` lets it in."""
        return replace(self, **self._sound_parts())

    def _sound_parts(self) -> dict[str, Any]:
        from ovoparse.model.dataset_parts import sound_parts

        return sound_parts({part.name: getattr(self, part.name) for part in fields(self)})

    def __len__(self) -> int:
        return len(self.features)

    def __getitem__(self, rows: slice) -> "Dataset":
        if not isinstance(rows, slice) or rows.step not in (None, 1):
            raise TypeError("a Dataset takes only a slice of consecutive rows")
        parts = {name: part[rows] for name in ("features", *_PER_ROW) if (part := getattr(self, name)) is not None}
        return replace(self, **parts)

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
        remarks = [None] * len(self) if self.remarks is None else self.remarks
        return [None if r is None else r.removeprefix(b"#").strip().decode("utf-8", "surrogateescape") for r in remarks]

    def __repr__(self) -> str:
        kind = f"sparse, indices from {self.index_base}" if isinstance(self.features, Sparse) else "dense"
        extras = [name for name in ("y", "qid", "sid", "cost", "alpha") if getattr(self, name) is not None]
        extras += ["comments"] * (self.remarks is not None)
        held = f", with {', '.join(extras)}" if extras else ""
        return f"<Dataset: {counted(len(self), 'example')} × {counted(self.shape[1], 'feature')}, {kind}{held}>"


def concatenate(parts: Sequence[Dataset]) -> Dataset:
    """The rows of all. There are targets only if every part has them."""
    if len(parts) == 1:
        return parts[0]
    joined: dict[str, Any] = dict.fromkeys(_PER_ROW)
    for name, default in _PER_ROW.items():
        given = [getattr(part, name) for part in parts]
        if (all if name in ("y", "label_texts") else any)(values is not None for values in given):
            filled = [np.full(len(p), default) if v is None else v for p, v in zip(parts, given, strict=True)]
            joined[name] = (
                [remark for values in filled for remark in values] if name == "remarks" else np.concatenate(filled)
            )
    features = stack([part.features for part in parts], max(part.shape[1] for part in parts))
    passed_over = tuple(dict.fromkeys(item for part in parts for item in part.passed_over))
    return replace(parts[0], features=features, passed_over=passed_over, **joined)
