"""Read, check and evaluate SVM text files."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ovoparse.api import check, iter_data, load_data, load_model, load_ranges, parse, repair
    from ovoparse.conversion import convert, dump, dumps
    from ovoparse.diagnostics import Diagnostic, FileWarning, InvalidFile
    from ovoparse.formats import Format, FormatTransformer
    from ovoparse.inspection import diff, info
    from ovoparse.interop import from_sklearn, to_sklearn
    from ovoparse.model import Dataset, IndexBaseWarning, Model
    from ovoparse.training import train

__all__ = [
    "Dataset", "Diagnostic", "FileWarning", "Format", "FormatTransformer", "IndexBaseWarning", "InvalidFile", "Model",
    "check", "convert", "diff", "dump", "dumps", "from_sklearn", "info", "iter_data", "load_data", "load_model",
    "load_ranges", "parse", "repair", "to_sklearn", "train",
]  # fmt: skip

_HOMES = {
    "api": ("check", "iter_data", "load_data", "load_model", "load_ranges", "parse", "repair"),
    "conversion": ("convert", "dump", "dumps"),
    "diagnostics": ("Diagnostic", "FileWarning", "InvalidFile"),
    "formats": ("Format", "FormatTransformer"),
    "inspection": ("diff", "info"),
    "interop": ("from_sklearn", "to_sklearn"),
    "model": ("Dataset", "IndexBaseWarning", "Model"),
    "training": ("train",),
}


def __getattr__(name: str) -> Any:
    """Each name is imported at its first use, so that a command loads only what it needs."""
    for home, names in _HOMES.items():
        if name in names:
            return globals().setdefault(name, getattr(import_module(f"{__name__}.{home}"), name))
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
