"""A model that a plug-in builds by hand gives the right values, or else a diagnostic: never a traceback."""

import itertools
from dataclasses import replace

import numpy as np
import pytest

import ovoparse
from ovoparse import Format, FormatTransformer, InvalidFile
from ovoparse.ast import (
    Block,
    Column,
    Count,
    Document,
    KernelNode,
    Listing,
    ModelNode,
    Numbers,
    Role,
    RowKind,
    Rows,
    Schema,
    Table,
    Task,
    Value,
)
from ovoparse.diagnostics import NOWHERE
from ovoparse.formats import registry

POINT = [[2.0, 1.0]]


def block(*numbers):
    return Block(Numbers(np.array(numbers, float)))


def listing(*items):
    return Listing(tuple(map(Value, items)))


def table(kind, **fields):
    """Each keyword is a role, with a list of fields for each row."""
    columns = {role: Column(np.concatenate(rows), np.cumsum([0, *map(len, rows)])) for role, rows in fields.items()}
    nb_rows = len(next(iter(fields.values())))
    rows = Rows(kind, NOWHERE.source, np.zeros(nb_rows, np.int64), columns, np.zeros(nb_rows, bool))
    return Table((rows,), "vector")


def without(node, role):
    if role in node.blocks:
        return replace(node, blocks={name: other for name, other in node.blocks.items() if name != role})
    (rows,) = node.vectors.blocks
    rows = replace(rows, columns={name: column for name, column in rows.columns.items() if name != role})
    return replace(node, vectors=replace(node.vectors, blocks=(rows,)))


# Each of these is the function 3·x₁ + 5·x₂.
REGRESSION = ModelNode(task=Value(Task.REGRESSION))
WEIGHTS = replace(REGRESSION, blocks={Role.WEIGHT: block(3, 5)})
WEIGHT_ROW = replace(REGRESSION, vectors=table(RowKind.WEIGHT_VECTOR, index=[[1, 2]], value=[[3.0, 5.0]]))
FREE_VECTORS = replace(REGRESSION, blocks={Role.VALUE: block(1, 0, 0, 1), Role.COEFFICIENT: block(3, 5)})
VECTOR_ROWS = replace(
    REGRESSION,
    vectors=table(RowKind.SUPPORT_VECTOR, coefficient=[[3.0], [5.0]], index=[[1], [2]], value=[[1.0], [1.0]]),
)
THREE_CLASSES = ModelNode(
    task=Value(Task.CLASSIFICATION),
    kernel=KernelNode("rbf", name="rbf", parameters={"gamma": Value(1.0)}),
    counts={Count.NB_INS: Value(2), Count.NB_CLASSES: Value(3), Count.NB_SVS: Value(3)},
    class_names=listing("a", "b", "c"),
    class_sizes=listing(1, 1, 1),
    blocks={
        Role.COEFFICIENT: block(1, -1, -1, 1, 1, -1),
        Role.VALUE: block(0, 0, 2, 1, 9, 9),
        Role.INTERCEPT: block(0, 0, 0),
    },
)


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Loads the model of a plug-in whose `start` returns the given node."""
    grammar = tmp_path / "built.lark"
    grammar.write_text('start: "BUILT" _NL\n%import ovoparse (_NL)\n')

    def load(node):
        class Builder(FormatTransformer):
            def start(self, _children):
                return Document("built", self.context.start, model=node)

        monkeypatch.setitem(registry.plugins().formats, "built", Format("built", grammar, Builder))
        return ovoparse.load_model("BUILT\n", format="built")

    return load


def faults(load, node):
    with pytest.raises(InvalidFile) as refusal:
        load(node)
    return [(found.code, found.message) for found in refusal.value.diagnostics]


@pytest.mark.parametrize("node", [WEIGHTS, WEIGHT_ROW, FREE_VECTORS, VECTOR_ROWS])
@pytest.mark.parametrize("task", [Value(Task.REGRESSION), Value("regression"), None])
def test_a_node_without_a_schema_means_what_it_holds(load, node, task):
    assert load(replace(node, task=task)).decision_function(POINT).tolist() == [11.0]


def test_weights_outdate_a_schema_of_support_vectors(load):
    of_grammar = Schema(roles=frozenset([Role.COEFFICIENT, Role.VALUE, Role.INTERCEPT]))
    assert load(replace(WEIGHTS, schema=of_grammar)).decision_function(POINT).tolist() == [11.0]


def test_words_for_messages_do_not_change_the_model(load):
    misleading = {"weight": "w", "nb_ins": "width", "bias": "bias", "intercept": "b"}
    assert load(replace(FREE_VECTORS, spelling=misleading)).decision_function(POINT).tolist() == [11.0]


@pytest.mark.parametrize(
    ("node", "needed"),
    [
        (without(FREE_VECTORS, Role.VALUE), "value"),
        (without(FREE_VECTORS, Role.COEFFICIENT), "coefficient"),
        (without(VECTOR_ROWS, Role.COEFFICIENT), "coefficient"),
        (without(VECTOR_ROWS, Role.VALUE), "value"),
        (without(WEIGHT_ROW, Role.VALUE), "value"),
        (replace(REGRESSION, schema=Schema(has_weights=True)), "weight"),
        (replace(WEIGHTS, task=None, class_names=listing("a", "b")), "task"),
        (replace(REGRESSION, counts={Count.NB_SVS: Value(1)}, blocks={Role.NUMBER: block(1, 3, 5, 0)}), "nb_ins"),
        (replace(FREE_VECTORS, schema=Schema(roles=frozenset([Role.INTERCEPT]))), "intercept"),
    ],
)
def test_a_part_that_is_lacking_is_named(load, node, needed):
    assert faults(load, node) == [("missing-key", f"a model needs {needed}, and there is none before this")]


@pytest.mark.parametrize(
    ("node", "code"),
    [
        (REGRESSION, "missing-key"),
        (replace(THREE_CLASSES, class_sizes=None), "missing-key"),
        (replace(THREE_CLASSES, kernel=KernelNode("rbf")), "missing-key"),
        (replace(WEIGHTS, task=Value("ranking")), "unsupported"),
        (replace(FREE_VECTORS, blocks={**FREE_VECTORS.blocks, Role.INTERCEPT: block(1, 2)}), "intercept-count"),
    ],
)
def test_other_faults_of_a_built_node(load, node, code):
    assert {found for found, _ in faults(load, node)} == {code}


@pytest.mark.filterwarnings("ignore::ovoparse.FileWarning")
def test_a_classifier_that_lacks_any_two_parts_is_refused_or_still_right(load):
    removals = [
        *(lambda node, name=name: replace(node, **{name: None}) for name in ("task", "class_names", "class_sizes")),
        *(lambda node, role=role: without(node, role) for role in THREE_CLASSES.blocks),
        lambda node: replace(node, counts={}),
    ]
    whole = load(THREE_CLASSES).decision_function(POINT)
    nb_loaded = 0
    for first, second in itertools.combinations(removals, 2):
        try:
            model = load(second(first(THREE_CLASSES)))
        except InvalidFile:
            continue
        assert model.decision_function(POINT) == pytest.approx(whole)
        nb_loaded += 1
    # The names, the counts and intercepts of 0 can be done without.
    assert nb_loaded == 3
