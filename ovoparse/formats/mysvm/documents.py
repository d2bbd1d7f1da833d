"""The work of mySVM's rule `start`: puts the sections of one file together as its Document."""

from collections.abc import Sequence

from ovoparse.ast import Document, Table, Value
from ovoparse.ast.parts import Scalar
from ovoparse.formats.context import Context
from ovoparse.formats.mysvm.examples import table_of
from ovoparse.formats.mysvm.kernels import kernel_of
from ovoparse.formats.mysvm.sections import (
    ExampleSet,
    KernelSection,
    ParameterSection,
    Section,
    SectionKind,
    Setting,
)
from ovoparse.formats.mysvm.settings import TaskWord


def document(sections: Sequence[Section], context: Context) -> Document:
    """It has no model yet, since the kernel and the parameters of one may be in other files. See `joining.py`."""
    settings: dict[str, Value[Scalar]] = {}
    tables: list[Table] = []
    kernel_sections: list[KernelSection] = []
    for section in sections:
        match section:
            case ParameterSection():
                _apply(section.settings, settings)
            case KernelSection():
                kernel_sections.append(section)
            case ExampleSet():
                # Only the parameters above a set say how its rows are written.
                tables.append(table_of(section, settings, context))

    openings = tuple(section.opening for section in sections if section.opening)
    has_parameters = any(opening.value == SectionKind.PARAMETERS for opening in openings)
    return Document(
        format=context.format,
        span=context.start,
        data=tuple(tables),
        settings=settings if has_parameters else None,
        kernel=kernel_of(kernel_sections, context.report),
        sections=openings,
    )


def _apply(stated: Sequence[Setting], settings: dict[str, Value[Scalar]]) -> None:
    """A later setting replaces an earlier one."""
    for setting in stated:
        earlier = settings.get(setting.name)
        # `distribution` implies `pattern`, which therefore does not undo it.
        is_implied = earlier and earlier.value == TaskWord.DISTRIBUTION and setting.value.value == TaskWord.PATTERN
        if not is_implied:
            settings[setting.name] = setting.value
