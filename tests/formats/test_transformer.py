"""Lark's idioms in a subclass of the shared transformer, and the nodes that a plug-in may build."""

import math
from dataclasses import replace

import numpy as np
import pytest
from lark import Discard, Tree, v_args

import ovoparse
from ovoparse import Format, FormatTransformer, InvalidFile, ast
from ovoparse.formats import registry
from ovoparse.formats.rules import NAMES

GRAMMAR = """
start: "SPOT" version? rbf "offset" intercept note* _NL support_vector+
version: "version" WORD
rbf: "sigma" gamma
gamma: width
width: NUMBER UNIT?
UNIT: "mm" | "cm"
intercept: NUMBER
note: "note" WORD
support_vector: coefficient ":" value+ _NL
coefficient: NUMBER
%import ovoparse (NUMBER, WORD, BLANKS, _NL, value)
%ignore BLANKS
"""
SAMPLE = "SPOT version v1 sigma 2 offset -0.5\n1.0 : 0 0\n"
POINT = [[2.0, 0.0]]


def at_point(gamma, intercept=-0.5):
    """The sample's decision value at POINT, which is 2 away from its one vector."""
    return pytest.approx([math.exp(-gamma * 4) + intercept])


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Installs a transformer as the plug-in `spot`."""

    def install(transformer, grammar=GRAMMAR):
        path = tmp_path / "spot.lark"
        path.write_text(grammar)
        monkeypatch.setitem(registry.plugins().formats, "spot", Format("spot", path, transformer))

    return install


def decision(text=SAMPLE):
    return ovoparse.load_model(text, format="spot").decision_function(POINT).tolist()


class BareNumber(FormatTransformer):
    def gamma(self, children):
        (width,) = children
        return 0.5 / float(width.children[0]) ** 2


class ValueForTheRuleAbove(FormatTransformer):
    @v_args(inline=True)
    def width(self, sigma):
        return 0.5 / float(sigma) ** 2


@v_args(inline=True)
class DecoratedClass(FormatTransformer):
    def width(self, sigma):
        return float(sigma)

    def gamma(self, sigma):
        return 0.5 / sigma**2

    def finish(self, document):
        return document


class OwnNode(FormatTransformer):
    @v_args(meta=True)
    def gamma(self, meta, children):
        return ast.Declaration("gamma", ast.Value(0.125, meta.span, "sigma"))


class OwnKernel(FormatTransformer):
    @v_args(tree=True)
    def rbf(self, tree):
        (kernel,) = super().rbf(tree)
        sigma = kernel.parameters["gamma"]
        return replace(kernel, parameters={"gamma": replace(sigma, value=0.5 / sigma.value**2)})


class Default(FormatTransformer):
    def __default__(self, data, children, meta):
        return 0.5 / float(children[0]) ** 2 if data == "width" else Discard


class Finish(FormatTransformer):
    def finish(self, document):
        kernel = document.model.kernel
        sigma = kernel.parameters["gamma"]
        kernel = replace(kernel, parameters={"gamma": replace(sigma, value=0.5 / sigma.value**2)})
        return replace(document, model=replace(document.model, kernel=kernel))


@pytest.mark.parametrize(
    "transformer", [BareNumber, ValueForTheRuleAbove, DecoratedClass, OwnNode, OwnKernel, Default, Finish]
)
def test_each_idiom_turns_sigma_into_gamma(transformer, install):
    install(transformer)
    assert decision() == at_point(0.125)


def test_a_terminal_has_a_method_and_can_be_discarded(install):
    class Unitless(FormatTransformer):
        def UNIT(self, token):
            return Discard

    install(Unitless)
    assert decision(SAMPLE.replace("sigma 2", "sigma 2 mm")) == at_point(2)


def test_a_discarded_rule_leaves_its_neighbours_in_place(install):
    seen = []

    class Quiet(FormatTransformer):
        def version(self, children):
            return Discard

        note = version

        def start(self, children):
            seen.extend(child.data for child in children if isinstance(child, Tree))
            return super().start(children)

    install(Quiet)
    assert decision(SAMPLE.replace("-0.5", "-0.5 note a note b")) == at_point(2)
    assert seen == []


def test_methods_get_values_and_places_in_the_order_of_the_file(install):
    seen = []

    class Watching(FormatTransformer):
        @v_args(meta=True)
        def note(self, meta, children):
            (word,) = children
            seen.append((meta.keyword, meta.line, meta.column, word.type, str(word), word.column, word.span.text))

    install(Watching)
    decision("\nSPOT sigma 2 offset -0.5 note a note bc\n1.0 : 0 0\n")
    assert seen == [("note", 2, 26, "WORD", "a", 31, "a"), ("note", 2, 33, "WORD", "bc", 38, "bc")]


def test_a_method_can_make_a_convention_hold(install):
    class Versions(FormatTransformer):
        @v_args(inline=True)
        def version(self, word):
            return ast.Marker("intercept_subtracted", word.span) if word == "v1" else Discard

    install(Versions)
    assert decision() == at_point(2, intercept=0.5)
    assert decision(SAMPLE.replace("v1", "v2")) == at_point(2, intercept=-0.5)


def test_start_can_build_the_whole_document(install):
    class FromNothing(FormatTransformer):
        @v_args(inline=True)
        def start(self, *tokens):
            span = tokens[0].span
            weights = ast.Block(ast.Numbers(np.array([float(token) for token in tokens])), span)
            model = ast.ModelNode(span, ast.Value("regression", span), blocks={"weight": weights})
            return ast.Document("spot", span, model=model)

    install(FromNothing, 'start: "SPOT" NUMBER+\n%import ovoparse (NUMBER, WHITE_SPACE)\n%ignore WHITE_SPACE\n')
    assert decision("SPOT 3 5\n") == [6.0]


def test_a_method_can_build_rows_of_fields(install):
    class Points(FormatTransformer):
        @v_args(meta=True)
        def point(self, meta, children):
            fields = [ast.Field("value", token.span, float(token)) for token in children]
            return ast.Row("support_vector", meta.span, [ast.Field("coefficient", meta.span, 1.0), *fields])

    install(Points, GRAMMAR.replace("support_vector+", "point support_vector*") + 'point: "at" NUMBER NUMBER _NL\n')
    assert decision("SPOT sigma 2 offset -0.5\nat 0 0\n") == at_point(2)


def test_what_a_method_returns_is_checked_and_placed(install):
    class Negative(FormatTransformer):
        def gamma(self, children):
            return -1.0

    install(Negative)
    with pytest.raises(InvalidFile) as refusal:
        decision()
    assert [(found.code, found.line, found.column) for found in refusal.value.diagnostics] == [("out-of-range", 1, 23)]


def test_a_method_that_trips_over_a_missing_token_adds_no_error(install):
    install(ValueForTheRuleAbove)
    found = ovoparse.check(SAMPLE.replace("sigma 2", "sigma"), format="spot")
    assert [diagnostic.code for diagnostic in found] in (["missing-token"], ["unexpected-text"])


def test_a_method_that_raises_on_a_sound_file_is_named(install):
    class Broken(FormatTransformer):
        def version(self, children):
            raise KeyError("oops")

    install(Broken)
    (found,) = ovoparse.check(SAMPLE, format="spot")
    assert (found.code, "KeyError('oops')" in found.message) == ("plugin-failed", True)


MEMBERS = [name for name in dir(FormatTransformer) if name not in {*NAMES, "start"} and not name.startswith("_")]


@pytest.mark.parametrize("name", [*MEMBERS, "context"])
def test_a_rule_is_not_taken_for_a_member_of_its_name(name, install):
    install(FormatTransformer, GRAMMAR.replace("version?", f"{name}?").replace("version:", f"{name}:"))
    assert decision() == at_point(2)


def test_left_recursion_may_be_as_deep_as_the_file_is_long(install):
    install(FormatTransformer, GRAMMAR.replace("note*", "notes?") + "notes: notes? note\n")
    assert decision(SAMPLE.replace("-0.5", "-0.5" + " note a" * 3000)) == at_point(2)
