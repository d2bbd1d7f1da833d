"""The schema of a model that was built in code, by a plug-in or from an estimator, and not by a grammar."""

from dataclasses import replace

from ovoparse.ast import Count, Key, ModelNode, Role, RowKind, Schema, Task, Value
from ovoparse.ast.schema import NO_SCHEMA
from ovoparse.ast.vocabulary import ROWS
from ovoparse.checks.cardinality import roles_in


def with_schema(node: ModelNode) -> ModelNode:
    """The node as it is if its schema describes it, and otherwise with a schema of just what it holds."""
    holds_weights = _holds_weights(node)
    # A plug-in may fold the support vectors of its grammar into weights, and leave the grammar's schema in the node.
    is_outdated = holds_weights and not node.schema.has_weights
    if node.schema is NO_SCHEMA or is_outdated:
        schema = Schema(
            counts=frozenset(count for count in Count if count in node.counts),
            keys=frozenset([Key.BIAS] if node.bias else []),
            roles=roles_held(node),
            has_weights=holds_weights,
        )
        node = replace(node, schema=schema)
    if node.task is None and Key.TASK not in node.schema.keys and node.class_names is None:
        # As for a grammar that names neither a task nor classes.
        return replace(node, task=Value(Task.SCORE, node.span))
    return node


def roles_held(node: ModelNode) -> frozenset[Role]:
    """The roles of a model's lists, free numbers and rows."""
    roles = {part for role, block in node.blocks.items() for part in roles_in(role, block)}
    if node.class_names is not None:
        roles.add(Role.CLASS_NAME)
    if node.class_sizes is not None:
        roles.add(Role.CLASS_SIZE)
    if node.vectors is not None:
        roles.update(role for role in (Role.COEFFICIENT, Role.INDEX, Role.VALUE) if node.vectors.has(role))
    return frozenset(roles)


def _holds_weights(node: ModelNode) -> bool:
    if node.vectors is None:
        return Role.WEIGHT in node.blocks
    is_called_so = node.vectors.noun == ROWS[RowKind.WEIGHT_VECTOR]
    return is_called_so or any(rows.name == RowKind.WEIGHT_VECTOR for rows in node.vectors.blocks)
