"""The work of mySVM's rule `start`: puts the sections of one file together as its Document."""

from collections.abc import Sequence

from ovoparse.ast import Document, Table, Value
from ovoparse.ast.parts import Scalar
from ovoparse.formats.context import Context
from ovoparse.formats.mysvm import kernels
from ovoparse.formats.mysvm.examples import table_of
from ovoparse.formats.mysvm.sections import ExampleSet, KernelSection, ParameterSection, Section, Setting


def document(sections: Sequence[Section], context: Context) -> Document:
    settings: dict[str, Value[Scalar]] = {}
    tables: list[Table] = []
    openings: list[Value[str]] = []
    for section in sections:
        if isinstance(section, ExampleSet):
            # Only the parameters above a set say how its rows are written.
            tables.append(table_of(section, settings, context))
            openings.append(Value("examples", section.span, "@examples"))
            continue
        if section.opening:
            openings.append(section.opening)
        if isinstance(section, ParameterSection):
            for setting in section.settings:
                _apply(setting, settings)
    has_parameters = any(opening.value == "parameters" for opening in openings)
    return Document(
        context.format,
        context.start,
        data=tuple(tables),
        settings=settings if has_parameters else None,
        kernel=kernels.fold([section for section in sections if isinstance(section, KernelSection)], context.report),
        sections=tuple(openings),
    )


def _apply(setting: Setting, settings: dict[str, Value[Scalar]]) -> None:
    """A later setting replaces an earlier one. But `distribution` implies `pattern`, which so does not undo it."""
    earlier = settings.get(setting.name)
    if earlier and earlier.value == "distribution" and setting.value.value == "pattern":
        return
    settings[setting.name] = setting.value
