"""The parts of a Dataset that was made by hand, checked and in the types that a reader would have given them."""

from typing import Any

import numpy as np

from ovoparse.model.feature_names import named_columns
from ovoparse.model.intake import as_array, as_choice, as_floats, as_integers, as_sequence, is_real
from ovoparse.model.labels import Labels, as_number
from ovoparse.model.matrix import Integers, as_sound_matrix

_EXACT_IN_FLOAT = 2**53
"""Up to here float64 has every integer."""
_LONGEST_FIXED_TEXT = 32
"""In an array of fixed-length texts each takes the room of the longest, so longer ones would waste memory."""
_OBJECT_OR_TEXT_KINDS = "OTS"
"""NumPy's letters for objects, texts of varying length, and bytes."""


def sound_parts(given: dict[str, Any]) -> dict[str, Any]:
    """From a Dataset's fields by name. They may hold NaN, as those of a file that is read with `allow_nan` do."""
    features = as_sound_matrix(given["features"], "X")
    converters = {
        "y": _targets,
        "qid": as_integers,
        "sid": _slack_ids,
        "cost": as_floats,
        "alpha": as_floats,
        "remarks": _remarks,
        "label_texts": _texts,
    }
    parts: dict[str, Any] = {}
    for name, convert in converters.items():
        if given[name] is None:
            continue
        parts[name] = convert(given[name], name)
        if getattr(parts[name], "ndim", 1) != 1 or len(parts[name]) != len(features):
            raise ValueError(f"{name} must have one entry for each of the {len(features):,} examples")
    if "label_texts" in parts and not _are_spellings_of(parts["label_texts"], parts.get("y")):
        # They are left over from other targets, and would be written in the place of these.
        parts["label_texts"] = None
    return parts | {
        "features": features,
        "index_base": as_choice(given["index_base"], "index_base"),
        "feature_names": named_columns(given["features"], features, given["feature_names"]),
    }


def _targets(given: object, name: str) -> Labels:
    """Floats, texts, or tuples of labels."""
    if isinstance(given, list | tuple):
        # NumPy would round a large integer beside a float, and make the text "nan" of NaN beside a text.
        return _of_objects(np.fromiter(given, object, len(given)), name)
    labels = as_array(given, name)
    if labels.ndim == 2 and labels.shape[1] == 1:
        labels = labels[:, 0]
    # The caller refuses any other shape.
    if labels.ndim != 1 or np.issubdtype(labels.dtype, np.str_):
        return labels
    if labels.dtype.kind in _OBJECT_OR_TEXT_KINDS:
        return _of_objects(labels.astype(object, copy=False), name)
    return _numbers(labels, name)


def _of_objects(labels: Labels, name: str) -> Labels:
    types = set(map(type, labels))
    if types and all(issubclass(kind, tuple | list) for kind in types):
        return _label_lists(labels)
    if any(issubclass(kind, str) for kind in types):
        return _words(labels, name)
    return _numbers(labels, name)


def _label_lists(labels: Labels) -> Labels:
    for row in labels:
        if not all(isinstance(label, int | np.integer) and 0 <= label < 2**63 for label in row):
            raise ValueError("a list of labels holds whole numbers from 0 up")
    return np.fromiter(map(tuple, labels), object, len(labels))


def _words(labels: Labels, name: str) -> Labels:
    """Where any label is a text, the numbers among them become texts too."""
    for row, label in enumerate(labels):
        if isinstance(label, str):
            continue
        if not is_real(type(label)) or not np.isfinite(float(label)):
            raise ValueError(f"{name} has {label!r} in row {row} (counted from 0), which is no label")
    texts = [str(label) for label in labels]
    if max(map(len, texts)) > _LONGEST_FIXED_TEXT:
        return np.array(texts, np.dtypes.StringDType())
    return np.array(texts, np.str_)


def _numbers(labels: Labels, name: str) -> Labels:
    """Floats, unless they would round an integer."""
    numbers = as_floats(labels, name)
    large = labels[abs(numbers) >= _EXACT_IN_FLOAT].tolist()
    if any(isinstance(label, int | np.integer) and abs(int(label)) > _EXACT_IN_FLOAT for label in large):
        return labels.astype(np.str_)
    return numbers


def _slack_ids(given: object, name: str) -> Integers:
    ids = as_integers(given, name)
    if (ids < 0).any():
        raise ValueError("a sid must be at least 1, or 0 in a row that has none")
    return ids


def _remarks(given: object, name: str) -> list[bytes | None]:
    remarks = [remark.encode() if isinstance(remark, str) else remark for remark in as_sequence(given, name)]
    if not all(remark is None or isinstance(remark, bytes) for remark in remarks):
        raise ValueError(f"{name} must be texts, bytes or None")
    return remarks


def _texts(given: object, name: str) -> Labels:
    texts = as_array(given, name).astype(object, copy=False)
    if not all(issubclass(kind, str) for kind in set(map(type, texts.flat))):
        raise ValueError(f"{name} must be texts")
    return texts


def _are_spellings_of(texts: Labels, targets: Labels | None) -> bool:
    """Whether each text is a spelling of its row's target."""
    if targets is None:
        return False
    pairs = set(zip(texts.tolist(), targets.tolist(), strict=True))
    return all(text == target or as_number(text) == target for text, target in pairs)
