"""Text that a grammar reads and does not use: what is listed, and what is refused by which command."""

import numpy as np
import pytest

import ovoparse
from tests.formats.invented import FREE, LINES, saved
from tests.support import faults, run

RULES = "\nweight: NUMBER\nintercept: NUMBER\ncoefficient: NUMBER"
SUBTRACTED = "%import ovoparse.intercept_subtracted\n"
ROWS = 'start: "b" intercept _NL support_vector+\nsupport_vector: '


def weights_of(text, grammar):
    """Each weight, and then the intercept."""
    model = ovoparse.load_model(text.encode(), grammar=grammar)
    intercept = model.decision_function(np.zeros((1, model.nb_ins)))[0]
    return [*(model.decision_function(np.eye(model.nb_ins)) - intercept), intercept]


@pytest.mark.parametrize(
    ("grammar", "harmless", "harmed"),
    [
        ('start: (("+" | "-") weight)+' + RULES + FREE, "+ 1 + 2", "+ 1 - 2"),
        ('start: ("-"? weight)+' + RULES + FREE, "1 2", "1 - 2"),
        ('start: ("+" weight | "-" weight)+' + RULES + FREE, "+ 1 + 2", "+ 1 - 2"),
        ("start: (sign weight)+\nsign: /[+-]/" + RULES + FREE, "+ 1 + 2", "+ 1 - 2"),
        ('start: (_SIGN "(" weight ")")+\n_SIGN: "+" | "\\u2212"' + RULES + FREE, "+(1) +(2)", "+(1) \u2212(2)"),
        ('start: ("-"? weight)+\nweight: /[0-9]+/' + FREE, "1 2", "1 -2"),
        (ROWS + '("+" | "-") coefficient ":" value+ _NL' + RULES + LINES, "b 0\n+ 1: 1 2\n", "b 0\n- 1: 1 2\n"),
    ],
)
def test_a_dropped_sign_is_refused_in_the_grammar_and_in_files_that_have_it(grammar, harmless, harmed, tmp_path):
    path = saved(tmp_path, grammar)
    result = run("grammar", path)
    assert (result.exit_code, "error[grammar-drops]" in result.stdout, "minus" in result.stdout) == (1, True, True)
    assert weights_of(harmless, path) == [1, 2, 0]
    assert [code for code, _, _ in faults(harmed, grammar=path)] == ["grammar-drops"]


def test_a_dropped_sign_is_found_late_in_large_data(tmp_path):
    path = saved(tmp_path, 'start: example+\nexample: "-"? target ":" value+ _NL\ntarget: /[0-9]+/' + LINES)
    assert faults("1: 0.5 0.25\n" * 8000 + "-1: 1 2\n", grammar=path) == [("grammar-drops", 8001, 1)]


def test_a_dropped_sign_is_found_among_many_rows_in_brackets(tmp_path):
    grammar = 'start: intercept support_vector+\nsupport_vector: "[" ("+" | "-") coefficient ":" value+ "]"'
    rows = "[+ 1: 0.12345678901234567 0.12345678901234567 0.12345678901234567]\n" * 1000
    path = saved(tmp_path, grammar + RULES + FREE)
    assert faults(f"0\n{rows}{rows.replace('+', '-')}", grammar=path) == [("grammar-drops", 1002, 2)]


def test_the_advice_for_a_dropped_sign_gives_the_right_model(tmp_path):
    grammar = 'start: vocabulary_2 support_vector+ ("+" | minus) intercept _NL\n'
    grammar += 'support_vector: ("+" | minus)? coefficient "*" value+ _NL' + RULES + LINES
    path = saved(tmp_path, grammar + "%import ovoparse (minus, vocabulary_2)")
    assert (run("grammar", path).exit_code, weights_of("2 * 1 0\n- 2 * 0 1\n- 3\n", path)) == (0, [2, -2, -3])


def test_a_word_is_refused_only_where_it_is_a_sign(tmp_path):
    path = saved(tmp_path, 'start: (NAME weight ";")+' + RULES + FREE)
    assert (run("grammar", path).exit_code, weights_of("a 1; b 2;", path)) == (0, [1, 2, 0])
    assert faults("+ 1; - 2;", grammar=path) == [("grammar-drops", 1, 6)]


@pytest.mark.parametrize(
    ("grammar", "text", "expected"),
    [
        ('start: ("-" weight)+' + RULES + FREE, "- 1\n- 2", [1, 2, 0]),
        ('start: weight ("-" weight)*' + RULES + FREE, "1 - 2", [1, 2, 0]),
        ('start: ("-" weight+)+' + RULES + FREE, "- 1\n- 2", [1, 2, 0]),
        ('start: weight+ "x" "-" intercept_subtracted intercept' + RULES + FREE + SUBTRACTED, "1 x - 3", [1, -3]),
        (
            'start: weight+ "x" ("+" | "-" intercept_subtracted) intercept' + RULES + FREE + SUBTRACTED,
            "1 x - 3",
            [1, -3],
        ),
        (
            'start: weight+ "x" ("+" | "-" intercept_subtracted) intercept' + RULES + FREE + SUBTRACTED,
            "1 x + 3",
            [1, 3],
        ),
    ],
)
def test_a_dash_that_loses_nothing_passes(grammar, text, expected, tmp_path):
    path = saved(tmp_path, grammar)
    assert (run("grammar", path).exit_code, weights_of(text, path)) == (0, expected)


def test_a_dropped_plus_matters_where_the_intercept_is_always_subtracted(tmp_path):
    path = saved(tmp_path, 'start: intercept_subtracted weight+ "x" /[+-]/ intercept' + RULES + FREE + SUBTRACTED)
    assert weights_of("1 x - 3", path) == [1, -3]
    assert faults("1 x + 3", grammar=path) == [("grammar-drops", 1, 5)]


def test_a_number_with_its_own_sign_shows_that_dashes_are_bullets(tmp_path):
    assert weights_of("- 1\n- -2", saved(tmp_path, 'start: ("-"? weight)+' + RULES + FREE)) == [1, -2, 0]


@pytest.mark.parametrize(
    ("skipped", "text"),
    [
        ("NUMBER+", "4 5"),
        ('"[" NUMBER ("," NUMBER)* "]"', "[4, 5]"),
        ('NUMBER | "[" _skipped ("," _skipped)* "]"', "[[4], [5]]"),
    ],
)
def test_a_dropped_list_is_refused_only_in_the_grammar_and_until_it_is_ignored(skipped, text, tmp_path):
    grammar = f'start: "seeds" _skipped "w" weight+\n_skipped: {skipped}' + RULES + FREE
    result = run("grammar", saved(tmp_path, grammar))
    assert (result.exit_code, "_skipped reads a list of numbers" in result.stdout) == (1, True)
    assert weights_of(f"seeds {text} w 1 2", saved(tmp_path, grammar)) == [1, 2, 0]
    meant = grammar.replace(skipped, skipped.replace("NUMBER", "ignored")).replace("start:", "start: vocabulary_2")
    path = saved(tmp_path, meant + "%import ovoparse (ignored, vocabulary_2)")
    result = run("grammar", path, saved(tmp_path, f"seeds {text} w 1 2", "sample"))
    assert (result.exit_code, f"  seeds {text}  @1:1" in result.stdout) == (0, True)


@pytest.mark.parametrize("settings", ['(NAME "=" NUMBER)*', '("C" _n | "eps" _n)*', "_n _n"])
def test_single_numbers_are_no_list(settings, tmp_path):
    grammar = f'start: {settings} "w" weight+\n_n: NUMBER' + RULES + FREE
    assert run("grammar", saved(tmp_path, grammar)).exit_code == 0


def test_a_dropped_index_of_weights_must_count_up(tmp_path):
    path = saved(tmp_path, 'start: (_index ":" weight)+\n_index: INTEGER' + RULES + FREE)
    assert weights_of("1:5 2:6", path) == [5, 6, 0]
    assert faults("1:5 3:6", grammar=path) == [("grammar-drops", 1, 5)]


def test_a_dropped_index_of_vectors_must_not_reorder_them(tmp_path):
    grammar = 'start: support_vector+ "a" coefficient+ "i" _index+ "b" intercept\n_index: INTEGER'
    path = saved(tmp_path, grammar + '\nsupport_vector: "(" value+ ")"' + RULES + FREE)
    assert weights_of("(1 0) (0 1) a 2 -2 i 0 1 b 0", path) == [2, -2, 0]
    assert weights_of("(1 0) (0 1) a 2 -2 i 17 4 b 0", path) == [2, -2, 0]
    assert faults("(1 0) (0 1) a 2 -2 i 1 0 b 0", grammar=path) == [("grammar-drops", 1, 24)]
    hint = run("grammar", saved(tmp_path, path.read_text().replace("_index", "index"))).stdout
    assert ("vector_number" in hint, "it _index" in hint) == (True, False)


def test_all_unused_text_is_listed_with_its_place(tmp_path):
    grammar = 'start: "C" "=" NUMBER _NL ("raw" | "scaled") _NL "b" intercept _NL support_vector+\n'
    grammar += 'support_vector: coefficient value+ "@" id _NL\nid: INTEGER' + RULES + LINES
    sample = saved(tmp_path, "C = 10\nscaled\nb 0 # by 2\n1 1 2 @ 7\n-1 3 4 @ 9\n", "sample")
    output = run("grammar", saved(tmp_path, grammar + "%import ovoparse.COMMENT\n%ignore COMMENT"), sample).stdout
    assert 'read but not used: start (NUMBER, "raw", "scaled")\n' in output
    assert "read but not used: id (INTEGER)\n" in output
    listed = ["C = 10  @1:1", "scaled  @2:1", "# by 2  @3:5", "7  @4:9, and 1 more like it"]
    assert [line.strip() for line in output.partition("read but not used\n")[2].splitlines()] == listed


def test_a_name_of_the_second_vocabulary_gets_a_warning(tmp_path):
    result = run("grammar", saved(tmp_path, 'start: machine\nmachine: "w" weight+' + RULES + FREE))
    assert result.exit_code == 0
    assert "machine only gives structure here, but would mean something with vocabulary_2" in result.stdout


def test_an_incomplete_grammar_is_told_of_the_second_vocabulary(tmp_path):
    grammar = (
        'start: rbf intercept support_vector+\nrbf: sigma\nsigma: NUMBER\nsupport_vector: "(" coefficient value+ ")"'
    )
    result = run("check", saved(tmp_path, "1", "sample"), "--grammar", saved(tmp_path, grammar + RULES + FREE))
    assert "without vocabulary_2, sigma can only give structure" in result.output


@pytest.mark.parametrize("text", ["n 3 [1] [2] end", "n 1 [1] [2] end", "n 2 [1] x end", "n 3 [1]"])
def test_messages_call_such_a_rule_as_it_is_written(text, tmp_path):
    grammar = 'start: nb_terms times{machine, nb_terms} "end"\nnb_terms: "n" NUMBER\nmachine: "[" weight "]"'
    found = ovoparse.check(text.encode(), grammar=saved(tmp_path, grammar + RULES + FREE))
    said = " ".join(f"{fault.message} {fault.help} {fault.related}" for fault in found)
    assert found
    assert not any(name in said for name in ("nb_terms_", "machine_", "machine s")), said
