"""A format that is only a grammar file gets all that the built-in ones have."""

import re
from pathlib import Path

import numpy as np
import pytest

import ovoparse
from ovoparse.syntax.bulk.numbers.items import ItemReader
from ovoparse.syntax.bulk.rows.run import _Reading
from ovoparse.syntax.parser.tables import Automaton
from tests.conftest import choose_way
from tests.formats.invented import FREE, INVENTED, LINES, lines, saved
from tests.support import edited, faults, only, run

EXAMPLES = Path(__file__).parents[2] / "examples"
RECIPE = EXAMPLES / "grammar-only" / "recipe.lark"
LONG_NUMBER = re.compile(r"[0-9]+[.,][0-9]{3,}")
every_format = pytest.mark.parametrize("name", INVENTED)


def made(name, folder, **size):
    return saved(folder, INVENTED[name].grammar), *INVENTED[name].trained(**size)


def assert_agrees(model, name, estimator, X):
    if hasattr(estimator, "decision_function"):
        expected = estimator.decision_function(X) * (-1 if INVENTED[name].classes == 2 else 1)
        clear = np.abs(expected).reshape(len(X), -1).min(axis=1) > 1e-9
        assert model.predict(X)[clear].tolist() == estimator.predict(X)[clear].tolist()
    else:
        expected = estimator.predict(X)
    np.testing.assert_allclose(model.decision_function(X), expected, atol=1e-9)


def place(text, offset):
    return text.count("\n", 0, offset) + 1, offset - text.rfind("\n", 0, offset)


@every_format
def test_it_evaluates_as_scikit_learn_does(name, tmp_path, either_way):
    grammar, estimator, X, text = made(name, tmp_path)
    assert faults(text, grammar=grammar) == []
    assert_agrees(ovoparse.load_model(text.encode(), grammar=grammar), name, estimator, X)


@pytest.mark.parametrize("name", [name for name in INVENTED if name != "pairs-counted-on-their-line"])
def test_a_long_file_is_read_in_bulk(name, tmp_path, monkeypatch):
    size = {"rows": 12, "width": 3000} if "weight" in name or name == "formula" else {"rows": 60, "width": 600}
    grammar, estimator, X, text = made(name, tmp_path, **size)
    choose_way(monkeypatch, True)
    singly = []
    for reader, method in ((_Reading, "_read_line"), (ItemReader, "read")):
        real = getattr(reader, method)
        monkeypatch.setattr(reader, method, lambda *given, real=real: singly.append(1) or real(*given))
    tree = Automaton.tree
    monkeypatch.setattr(Automaton, "tree", lambda self, rule, leaves: singly.extend(leaves) or tree(self, rule, leaves))
    assert_agrees(ovoparse.load_model(text.encode(), grammar=grammar), name, estimator, X)
    assert 0 < len(singly) < len(LONG_NUMBER.findall(text)) / 20


@every_format
def test_two_slips_are_each_placed(name, tmp_path, either_way):
    grammar, _, _, text = made(name, tmp_path)
    found = list(LONG_NUMBER.finditer(text))
    first, second = found[len(found) // 3], found[-2]
    for number in (second, first):
        text = text[: number.end() - 1] + "x" + text[number.end() :]
    reported = ovoparse.check(text.encode(), grammar=grammar)
    assert len(reported) == 2, list(map(str, reported))
    for fault, number in zip(reported, (first, second), strict=True):
        line, column = place(text, number.end() - 1)
        assert (fault.severity, fault.line) == ("error", line)
        assert fault.column <= column < fault.end_column


@every_format
def test_fix_mends_a_typographic_minus(name, tmp_path):
    grammar, _, _, text = made(name, tmp_path)
    at = list(re.finditer(r"(?<!e)-[0-9]", text))[-1].start()
    (tmp_path / "model").write_text(text[:at] + "−" + text[at + 1 :])
    assert run("check", tmp_path / "model", "--grammar", grammar).exit_code == 1
    assert run("check", tmp_path / "model", "--grammar", grammar, "--fix").exit_code == 0
    assert (tmp_path / "model").read_text() == text


@every_format
@pytest.mark.filterwarnings("ignore:.*index-zero")
def test_every_command_follows(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    grammar, estimator, X, text = made(name, tmp_path)
    Path("model").write_text(text)
    np.savetxt("new.csv", X, delimiter=",")
    predicted = run("predict", "model", "new.csv", "--grammar", grammar).stdout.split()
    if name == "xml-regression":
        np.testing.assert_allclose(np.array(predicted, float), estimator.predict(X), atol=1e-5)
    else:
        assert predicted == list(map(str, estimator.predict(X)))
    assert re.search(r"\bmine\b", run("info", "model", "--grammar", grammar).stdout)
    names = [f"--rename={name}={number}" for number, name in enumerate(getattr(estimator, "classes_", ()))]
    target = "liblinear" if "weight" in name or name == "formula" else "libsvm"
    converted = run("convert", "model", "out", "--to", target, "--grammar", grammar, *names)
    assert converted.exit_code == 0, converted.output
    compared = run("diff", "model", "out", "--format-a", grammar, "--ignore-names")
    assert compared.exit_code == 0, compared.output


@pytest.mark.parametrize(
    ("name", "line", "change", "code"),
    [
        ("keys-and-aliases", 13, None, "support-vector-count"),
        ("keys-and-aliases", 14, lambda old: "1;" + old, "support-vector-length"),
        ("keys-and-aliases", 11, lambda old: old + ",1", "intercept-count"),
        ("keys-and-aliases", 5, None, "missing-key"),
        ("keys-and-aliases", 5, lambda old: f"{old}\n{old}", "repeated-key"),
        ("json", 6, lambda old: old.replace("[", "[1, "), "support-vector-length"),
        ("xml-regression", 3, lambda old: old.replace('">', '">1 '), "support-vector-length"),
        ("commas-throughout", 7, lambda old: old + ",1", "support-vector-length"),
        ("class-on-each-line", 4, lambda old: old.replace("ant", "ant 0.5"), "coefficient-count"),
        ("class-on-each-line", 4, lambda old: old.replace("ant", "bee"), "class-repeated"),
        ("classes-listed-and-on-each-line", 1, "classes: bee ant cat", "class-count"),
        ("classes-listed-and-on-each-line", 4, lambda old: old.replace("ant", "aunt"), "class-count"),
        ("pairs-counted-on-their-line", 3, lambda old: "3" + old[1:], "repeat-count"),
        ("a-line-of-weights-a-class", 3, lambda old: old + " 1", "support-vector-length"),
        ("sparse-weights", 2, lambda old: old.replace("bee", "ant"), "class-repeated"),
    ],
)
def test_a_wrong_count_or_key_is_one_error(name, line, change, code, tmp_path, either_way):
    grammar, _, _, text = made(name, tmp_path)
    assert only(edited(text, line, change), grammar=grammar).code == code


@pytest.mark.parametrize("name", ["json", "class-on-each-line", "commas-throughout", "blocks-with-decimal-commas"])
def test_an_edited_intercept_is_audited(name, tmp_path):
    grammar, estimator, _, _ = made(name, tmp_path)
    estimator.intercept_ = estimator.intercept_ + np.array([0, 0.5, 0])
    assert only(INVENTED[name].write(estimator), grammar=grammar).code == "suspect-intercept"


LABELLED = "start: intercept _NL support_vector+\nintercept: NUMBER\ncoefficient: NUMBER\nclass_name: WORD\n"
LABELLED += "support_vector: class_name coefficient value+ _NL" + LINES


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 0, 1), (0, 2, 1), (1, 0, 2)])
def test_of_two_classes_on_the_lines_the_positive_coefficients_win(order, tmp_path, either_way):
    rows = ["no -0.25 -1 0", "no -0.25 -1 1", "yes 0.5 1 0.5"]
    model = ovoparse.load_model(lines("0", (rows[i] for i in order)).encode(), grammar=saved(tmp_path, LABELLED))
    assert model.predict([[2, 0], [-2, 0]]).tolist() == ["yes", "no"]
    assert model.decision_function([[2, 0]]).tolist() == [2]


def test_alphas_without_their_sign_are_refused(tmp_path):
    assert only("0\nno 0.5 -1\nyes 0.5 1\n", grammar=saved(tmp_path, LABELLED)).code == "unsigned-coefficients"


def test_two_lines_of_weights_are_two_scores(tmp_path):
    grammar = saved(tmp_path, INVENTED["a-line-of-weights-a-class"].grammar)
    model = ovoparse.load_model(b"one-vs-rest\na: 1 0 0\nb: 0 1 0.5\n", grammar=grammar)
    assert model.predict([[1, 0], [1, 0.75]]).tolist() == ["a", "b"]


@pytest.mark.parametrize(
    ("start", "text"),
    [
        ('weight ("," weight)* "," intercept', "1,2,10"),
        ('"[" weight ("," weight)* ","? "]" intercept', "[1, 2,] 10"),
        ("nb_ins weight+ intercept\nnb_ins: INTEGER", "2 1 2 10"),
        ("nb_ins intercept times{weight, nb_ins}\nnb_ins: INTEGER", "2 10 1 2"),
        ("weight~2 intercept", "1 2 10"),
        ('list "b" intercept\nlist: weight list?', "1 2 b 10"),
        ('build finish weight+ context intercept\nbuild: "a"\nfinish: "b"\ncontext: "c"', "a b 1 2 c 10"),
        ('intercept weight+\n%ignore ","\n%import common.C_COMMENT\n%ignore C_COMMENT', "10, /* 5\n6 */ 1, 2"),
    ],
)
def test_ways_to_write_the_same_weights(start, text, tmp_path, either_way):
    grammar = saved(tmp_path, f"start: {start}\nweight: NUMBER\nintercept: NUMBER{FREE}")
    assert ovoparse.load_model(text.encode(), grammar=grammar).decision_function([[100, 1000]]).tolist() == [2110]


@pytest.mark.parametrize(
    ("grammar", "text"),
    [
        ("start: example+\nexample: value+ target _NL" + LINES, "1 2 5\n3 4 6"),
        ("start: example+\nexample: target value~2 _NL" + LINES, "5 1 2\r\n\r\n6 3 4\r\n"),
        ("start: (example _NL)+\nexample: target value+" + LINES, "5 1 2\n6 3 4\n"),
        ('start: example+\nexample: target ";" (value ";")+ _NL' + LINES, "5;1;2;\n6;3;4;\n"),
        ('start: example+\nexample: "(" value+ target ")"' + FREE, "(1 2 5) (3\n4 6)"),
        ('start: example+\nexample: target (value "@" index)+ _NL\nindex: INTEGER' + LINES, "5 1@1 2@2\n6 3@1 4@2\n"),
        (
            'start: "BEGIN" nb_examples _NL example* "END" _NL\nnb_examples: INTEGER\n'
            'example: value (";" value)* "=>" class_name _NL\nclass_name: ESCAPED_STRING\n'
            "%import common.ESCAPED_STRING" + LINES,
            'BEGIN 2\n1;2 => "5"\n3;4=>"6"\nEND\n',
        ),
    ],
)
def test_ways_to_write_the_same_data(grammar, text, tmp_path, either_way):
    path = saved(tmp_path, grammar + "target: NUMBER\n")
    for data in (ovoparse.load_data(text.encode(), grammar=path), *ovoparse.iter_data(text.encode(), grammar=path)):
        assert (data.X @ np.eye(2)).tolist() == [[1, 2], [3, 4]]
        assert data.y.tolist() == [5, 6]


def test_a_model_and_its_data_each_have_a_grammar(tmp_path):
    table = saved(tmp_path, 'start: example+\nexample: "<" value+ ">" _NL' + LINES)
    (tmp_path / "new").write_text("<1.0 2.9 1.3 0.7>\n<4.1 2.2 4.4 2.2>\n")
    result = run(
        "predict", RECIPE.with_name("sample.recipe"), tmp_path / "new", "--grammar", table, "--grammar", RECIPE
    )
    assert result.stdout.split() == ["iris", "rose"]


def test_the_example_is_the_flowers_model(either_way):
    X = ovoparse.load_data(EXAMPLES / "flowers.csv").X
    ours = ovoparse.load_model(RECIPE.with_name("sample.recipe"), grammar=RECIPE)
    theirs = ovoparse.load_model(EXAMPLES / "flowers.ovo")
    np.testing.assert_allclose(ours.decision_function(X), theirs.decision_function(X), atol=1e-12)
    assert ours.predict(X).tolist() == theirs.predict(X).tolist()
