"""The ModelNode of a file, with what its grammar leaves unsaid: a format's only task or kernel, and defaults."""

from collections.abc import Mapping
from dataclasses import replace

from ovoparse.ast import Block, KernelNode, ModelNode, Table, Value
from ovoparse.ast.parts import Scalar
from ovoparse.ast.vocabulary import NOUNS, TASKS, Convention, Count, GammaWord, Key, MachineRule, Role, RowKind, Task
from ovoparse.diagnostics import Span
from ovoparse.formats.assembly import lists
from ovoparse.formats.assembly.contents import Contents
from ovoparse.formats.assembly.defaults import with_defaults
from ovoparse.formats.assembly.machines import classes_named_by
from ovoparse.formats.assembly.schemas import schema_of
from ovoparse.formats.assembly.tables import table_of
from ovoparse.formats.context import Context
from ovoparse.formats.rules import KERNEL_PARAMETERS, KERNELS
from ovoparse.formats.subject import kernel_parameters
from ovoparse.model.kernels import kernel_class

_SVM_TYPES = ("c_svc", "nu_svc", "nu_svr")


def model_node(contents: Contents, context: Context) -> ModelNode:
    task = _task(contents, context)
    vectors = _vectors(contents, context)
    blocks = {Role(role): block for role in NOUNS if (block := lists.block_of(role, contents))}
    bias = contents.declared.get(Key.BIAS)
    node = ModelNode(
        span=_end_of_header(vectors, blocks, context),
        task=task,
        kernel=_kernel(contents, context),
        counts={key: count for key in Count if (count := contents.count(key))},
        bias=Value(float(bias.value), bias.span, bias.name) if bias else None,
        class_names=lists.class_names(contents, context),
        class_sizes=lists.class_sizes(contents),
        blocks=blocks,
        vectors=vectors,
        conventions=_conventions(contents, context),
        schema=schema_of(context.grammar.written),
        spelling=context.spelling,
        parameters=_task_as_written(task, context),
        is_partial=context.is_partial,
    )
    if MachineRule.MACHINE in context.grammar.written.names:
        class_names = node.class_names or classes_named_by(contents.machines)
        node = replace(node, machines=contents.machines, class_names=class_names)
    elif vectors is not None and _rows_may_tell_classes(node, vectors):
        # A sound file of a built-in format never comes here, and is spared the import.
        from ovoparse.formats.assembly.row_classes import with_classes_of_rows

        node = with_classes_of_rows(node, vectors)
    return with_defaults(node, contents)


def _vectors(contents: Contents, context: Context) -> Table | None:
    """None for a format whose vectors or weights are free numbers."""
    for kind in (RowKind.SUPPORT_VECTOR, RowKind.WEIGHT_VECTOR):
        if kind in context.grammar.written.names:
            return table_of(kind, contents, context)
    return None


def _end_of_header(vectors: Table | None, blocks: Mapping[Role, Block], context: Context) -> Span:
    if vectors is not None:
        return vectors.span
    # Without rows, the header ends where the free numbers of the vectors or weights begin.
    body = (blocks[role].span for role in (Role.WEIGHT, Role.NUMBER, Role.VALUE) if role in blocks)
    return next(body, context.start)


def _rows_may_tell_classes(node: ModelNode, vectors: Table) -> bool:
    may_be_headings = node.class_names is not None and node.class_sizes is None
    return vectors.has(Role.CLASS_NAME) or vectors.has(Role.INTERCEPT) or may_be_headings


def _conventions(contents: Contents, context: Context) -> Mapping[Convention, Span]:
    """Those that the file's rules state, and one that follows from the grammar's terminals."""
    terminals = context.grammar.written.terminals_in(Role.CLASS_NAME)
    if terminals and all(terminal.is_only_number for terminal in terminals):
        return {**contents.conventions, Convention.NUMERIC_CLASS_NAMES: context.start}
    return contents.conventions


def _task(contents: Contents, context: Context) -> Value[Task] | None:
    """None if the format has a choice of tasks, and the file makes none."""
    if stated := contents.declared.get(Key.TASK):
        return Value(Task(str(stated.value)), stated.span, stated.name)
    names = context.grammar.written.names
    offered = [task for task in TASKS if task in names]
    if len(offered) > 1:
        return None
    if offered:
        task = offered[0]
    elif names & {Role.CLASS_NAME, Role.CLASS_SIZE, Count.NB_CLASSES} or Role.CLASS_NAME in contents.defaults:
        task = Task.CLASSIFICATION
    else:
        task = Task.SCORE
    return Value(task, context.start, str(task))


def _task_as_written(task: Value[Task] | None, context: Context) -> dict[str, str]:
    """Such as `svm_type: nu_svc`, which says more than the task does, and which a writer wants back."""
    # The audits, the writers and scikit-learn know these by LIBSVM's key and spelling, whatever the format's are.
    if task and task.name.lower() in _SVM_TYPES and Convention.VOCABULARY_2 in context.grammar.written.names:
        return {"svm_type": task.name.lower()}
    keyword = context.spelling.get(Key.TASK, "")
    return {keyword: task.name} if task and keyword.isidentifier() else {}


def _kernel(contents: Contents, context: Context) -> KernelNode | None:
    """None if the format has no kernel, or has a choice of them and the file makes none."""
    kernel = contents.kernel
    if kernel is None:
        offered = [kind for kind in KERNELS if kind in context.grammar.written.names]
        if len(offered) != 1:
            return None
        kernel = KernelNode(offered[0], context.start, offered[0])
    parameters = {name: contents.declared[name] for name in KERNEL_PARAMETERS if name in contents.declared}
    return replace(
        kernel,
        parameters={**parameters, **kernel.parameters},
        defaults={**_kernel_defaults(kernel.kind, contents, context), **kernel.defaults},
        is_partial=context.is_partial,
    )


def _kernel_defaults(kind: str, contents: Contents, context: Context) -> dict[str, Scalar]:
    """A parameter that the grammar has no rule for takes its usual value. One that it has must be in the file."""
    declared = kernel_class(kind).declared_parameters()
    offered = kernel_parameters(context.grammar.written, kind)
    defaults: dict[str, Scalar] = {}
    for name, parameter in declared.items():
        if parameter.default is not None and name not in offered:
            defaults[name] = parameter.default
    if "gamma" in declared and Convention.GAMMA_DEFAULTS_TO_AUTO in contents.conventions:
        defaults["gamma"] = GammaWord.AUTO
    return defaults
