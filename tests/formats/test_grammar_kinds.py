"""Small invented grammars: their counts are checked, their numbers read, and size changes nothing."""

import re

import pytest

import ovoparse
from tests.support import run
from tests.syntax.bulk.test_agreement import outcome

SHARED = ["NUMBER", "INTEGER", "NAME", "BLANKS", "_NL", "pair", "times", "index", "value"]
REALS = ["coefficient", "intercept", "target", "weight", "low", "high", "bound"]
COUNTS = ["width", "depth", "nb_ins", "nb_classes", "nb_svs", "highest_index", "nb_examples", "nb_labels"]
DATA = 'start: "n" width _NL example+\n'
RANGES = "start: bound bound _NL feature_range+\nfeature_range: index low high _NL\n"


@pytest.fixture
def codes(tmp_path):
    """The codes of a text's faults under some rules, which must be the same by tokens and in bulk."""

    def check(rules, text):
        missing = set(re.findall(r"\w+", rules)) - set(re.findall(r"(?m)^\w+", rules))
        lines = [rules, *(f"{name}: NUMBER" for name in REALS if name in missing)]
        lines += [f"{name}: INTEGER" for name in COUNTS if name in missing]
        imported = sorted({"NUMBER", "INTEGER", "BLANKS", *missing.intersection(SHARED)})
        grammar = tmp_path / "invented.lark"
        if not grammar.exists():
            grammar.write_text("\n".join([*lines, f"%import ovoparse ({', '.join(imported)})", "%ignore BLANKS\n"]))
        try:
            by_tokens = outcome(text.encode(), False, grammar=grammar)
        except ovoparse.InvalidFile as refusal:
            return [found.code for found in refusal.diagnostics]
        assert outcome(text.encode(), True, 200, grammar=grammar) == by_tokens
        return [found.code for found in by_tokens[1]]

    return check


@pytest.mark.parametrize(
    ("rules", "body"),
    [
        (DATA + "example: times{value, width} target _NL", "1 2 3\n"),
        (DATA + "example: target times{pair, width} _NL", "1 1:2 5:3\n"),
        (DATA + 'example: target times{_field, width} _NL\n_field: "," value', "1,2,3\n"),
        (DATA + 'example: target (":" times{value, width} | ";" value+) _NL', "1 : 2 3\n"),
        ('start: "n" width _NL times{example, width}\nexample: target value+ _NL', "1 2\n1 3\n"),
        ('start: "n" width _NL weight_vector\nweight_vector: times{value, width} _NL', "2 3\n"),
        ('start: "n" nb_ins _NL weight_vector\nweight_vector: times{pair, nb_ins} _NL', "1:2 2:3\n"),
        ('start: "n" width _NL times{weight, width} ";" intercept _NL', "2 3 ; 0\n"),
        (
            'start: "n" width _NL intercept _NL support_vector+\nsupport_vector: coefficient+ times{value, width} _NL',
            "0\n1 2 3\n",
        ),
    ],
)
def test_a_count_that_something_repeats_by_is_checked(codes, rules, body):
    assert codes(rules, f"n 2\n{body}") == []
    assert codes(rules, f"n 3\n{body}") == ["repeat-count"]
    assert codes(rules, f"n 1\n{body}")
    assert codes(rules, f"n -2\n{body}")


def test_a_count_ends_its_numbers_where_others_follow(codes):
    rules = 'start: "n" width _NL times{weight, width} intercept _NL'
    assert codes(rules, "n 2\n1 2 0\n") == []
    assert codes(rules, "n 5\n1 2 0\n")


def test_a_count_may_be_written_as_a_real_number(codes):
    rules = DATA + "example: target times{pair, width} _NL\nwidth: NUMBER"
    assert codes(rules, "n 1.0\n1 1:2\n") == []
    assert codes(rules, "n 2.0\n1 1:2\n") == ["repeat-count"]
    assert codes(rules, "n 1.5\n1 1:2\n") == ["not-integer"]


def warnings_of(folder):
    result = run("grammar", folder / "invented.lark")
    assert result.exit_code == 0
    return re.findall(r"warning\[([a-z-]+)\]", result.output)


@pytest.mark.parametrize(
    ("rules", "text"),
    [
        *(
            (f"start: {count} _NL example+\nexample: target pair+ _NL", "2\n0 1:2\n1 2:3\n")
            for count in ("nb_classes", "nb_svs", "nb_labels", "highest_index")
        ),
        *((f'start: {count} "w" weight+ _NL', "2 w 1 2\n") for count in ("nb_svs", "highest_index", "nb_examples")),
        ("start: nb_ins nb_svs width _NL coefficient+ times{value, width} intercept _NL", "2 1 2\n1 3 4 5\n"),
        ("start: nb_ins " + RANGES.removeprefix("start: "), "1 0 1\n1 2 3\n"),
        (RANGES + "high: NUMBER?", "0 1\n1 2 3\n"),
    ],
)
def test_a_doubtful_grammar_reads_its_files_and_only_its_author_is_warned(codes, rules, text, tmp_path):
    assert codes(rules, text) == []
    assert warnings_of(tmp_path) == ["grammar-misuse"]


@pytest.mark.parametrize(
    ("rule", "given", "left_out"),
    [
        ("NUMBER?", "3", ""),
        ('"c" NUMBER?', "c 3", "c"),
        ('NUMBER | "none"', "3", "none"),
        ("_maybe\n_maybe: NUMBER |", "3", ""),
    ],
)
def test_a_cost_without_its_number_is_left_out(codes, rule, given, left_out, tmp_path, either_way):
    text = f"1 ; {given} ; 1:2\n2 ; {left_out} ; 1:2\n" * 20
    assert codes(f'start: example+\nexample: target ";" cost ";" pair+ _NL\ncost: {rule}', text) == []
    assert ovoparse.load_data(text.encode(), grammar=tmp_path / "invented.lark").cost.tolist() == [3, 1] * 20
    assert warnings_of(tmp_path) == ["grammar-misuse"]


def test_a_range_that_leaves_out_its_end_is_an_error(codes):
    assert codes(RANGES + "high: NUMBER?", "0 1\n1 2 3\n2 5\n") == ["missing-token"]


@pytest.mark.parametrize("row", ["1 : 3", "1 2 :", "1 :"])
def test_a_range_without_either_end_is_an_error_even_if_no_row_has_it(codes, row):
    rules = RANGES.replace("low high", 'low ":" high') + "low: NUMBER?\nhigh: NUMBER?"
    assert codes(rules, f"0 1\n{row}\n") == ["missing-token"]


@pytest.mark.parametrize("rule", ["high: _NL", "high:", 'low: "x"', "high: NUMBER*"])
def test_a_range_needs_one_number_for_each_end(codes, rule):
    assert codes(RANGES + rule, "1\n") == ["grammar-misuse"]


@pytest.mark.parametrize(
    ("regex", "number"),
    [
        (r"-?[0-9]+\.[0-9]+", "1.5"),
        (r"[+-][0-9]\.[0-9]{6}e[+-][0-9]{2}", "+1.500000e+00"),
        (r"\d+,\d+", "1,5"),
        (r"\d{3}", "001"),
        (r"\d+\.\d*|\.\d+|nan", "1."),
    ],
)
def test_a_number_terminal_may_insist_on_its_form(codes, regex, number):
    rules = "start: nb_svs nb_ins coefficient+ value+ intercept+ _NL\ncoefficient: F\nvalue: F\nintercept: F\n"
    rules += f"F: /{regex}/"
    assert codes(rules, "2 2" + f" {number}" * 7 + "\n") == []
    assert codes(rules, "2 2" + f" {number}" * 6 + "\n") == ["number-count"]
    assert codes(rules, "2 2" + f" {number}" * 6 + " 7\n") == ["unexpected-text"]


@pytest.mark.parametrize(
    ("fields", "row"), [(r"value: /\d+\.\d+/" + "\ntarget: INTEGER", "1.5 2.5 1\n"), ("value: INTEGER", "1 2 1.5\n")]
)
def test_neighbouring_fields_may_have_different_terminals(codes, fields, row):
    assert codes("start: example+\nexample: value+ target _NL\n" + fields, row * 3) == []


@pytest.mark.parametrize(
    ("rules", "text"),
    [
        ("start: example+\nexample: class_name value+ _NL\nclass_name: /(?:[a-z]{1,40}_){1,40}x/", "a_x 1\n" * 9),
        ('start: "w" weight+ _NL\nweight: /(?:[0-9]{1,40}_?){1,40}/', "w 1 2 3\n"),
        ("start: rows\nrows: example rows?\nexample: target value+ _NL", "1 2\n" * 500),
        ("start: rows\nrows: rows example | example\nexample: target value+ _NL", "1 2\n" * 500),
        ('start: example+\nexample: target more _NL\nmore: "," value more |', "1" + ",2" * 500 + "\n"),
        ('start: "w" list _NL\nlist: weight "," list | weight', "w " + "1," * 500 + "1\n"),
    ],
    ids=range(6),
)
def test_a_grammar_that_reads_a_small_file_reads_a_large_one(codes, rules, text):
    assert codes(rules, text) == []


POINTED = "\nweight: F\nintercept: F\nvalue: F\ncoefficient: F\nF: /[0-9]+\\.[0-9]+/"


@pytest.mark.parametrize(
    ("rules", "text"),
    [
        ("start: weight+ intercept _NL", "1 2 3\n"),
        ("start: weight+ intercept _NL" + POINTED, "1.0 2.0 3.0\n"),
        ('start: coefficient+ ";" value+ intercept _NL' + POINTED, "1.0 ; 1.0 2.0 3.0\n"),
        ('start: nb_ins value+ ";" coefficient+ intercept _NL' + POINTED, "2 1.0 2.0 ; 1.0 3.0\n"),
        ("start: list _NL\nlist: weight list | weight intercept", "1 2 3\n"),
        ("start: list intercept _NL\nlist: list weight | weight", "1 2 3\n"),
    ],
)
def test_a_last_number_needs_no_count_to_be_told_from_those_before(codes, rules, text, tmp_path):
    assert codes(rules, text) == []
    model = ovoparse.load_model(text.encode(), grammar=tmp_path / "invented.lark")
    assert model.decision_function([[1, 10]]).tolist() == [24]


@pytest.mark.parametrize(
    ("rules", "code"),
    [
        ("start: weight+ intercept+ _NL", "grammar-incomplete"),
        ("start: (weight+ intercept _NL)+", "grammar-misuse"),
    ],
)
def test_numbers_that_nothing_tells_apart_are_refused(codes, rules, code):
    assert codes(rules, "1 2 3\n") == [code]


def test_a_role_says_that_a_terminal_is_a_number(codes):
    rules = "start: nb_ins weight+ intercept+ _NL\nweight: F\nintercept: F\nF: /[0-9]+\\.[0-9]+|NA/"
    assert codes(rules, "2 1.0 2.0 3.0\n") == []


@pytest.mark.parametrize(("opening", "name"), [("kernel rbf", "rbf"), ("Type = RBF", "rbf"), ("gauss", "gauss")])
def test_a_key_before_a_kernel_is_not_its_name(opening, name, tmp_path):
    keywords = " ".join(f'"{word}"' for word in opening.split())
    grammar = tmp_path / "keyed.lark"
    grammar.write_text(
        f"start: rbf _NL intercept _NL support_vector+\nrbf: {keywords} gamma?\n"
        "support_vector: coefficient value+ _NL\ngamma: NUMBER\nintercept: NUMBER\ncoefficient: NUMBER\n"
        "%import ovoparse (NUMBER, BLANKS, _NL, value)\n%ignore BLANKS\n"
    )
    (found,) = ovoparse.check(f"{opening}\n0\n1 2\n".encode(), grammar=grammar)
    assert found.message == f"the {name} kernel needs gamma"


@pytest.mark.parametrize("item", ["example", "_pair"])
def test_a_count_between_tags_is_checked(item, codes):
    rules = f'start: size _NL times{{{item}, size}}\nsize: "<n>" INTEGER "</n>"\nexample: target value+ _NL\n'
    rules += "_pair: example example\n" if item == "_pair" else ""
    rows = "1 2 3\n" * (4 if item == "_pair" else 2)
    assert codes(rules, f"<n> 2 </n>\n{rows}") == []
    assert codes(rules, f"<n> 3 </n>\n{rows}") == ["repeat-count"]


EITHER_TASK = """
start: nb_ins _NL (classifier | regressor) "a" coefficient+ _NL "x" value+ _NL "b" intercept _NL
classifier: "sizes" classification class_size+ _NL
regressor: "fit" regression COUNT _NL
class_size: INTEGER
classification:
regression:
"""


@pytest.mark.parametrize("count", ["", "nb_svs"])
def test_each_task_counts_its_vectors_in_its_own_way(count, codes):
    rules = EITHER_TASK.replace("COUNT", count)
    numbers = "a 1 -1\nx 1 2 3 4\nb 0\n"
    fit = "fit 2" if count else "fit"
    assert codes(rules, f"2\nsizes 1 1\n{numbers}") == []
    assert codes(rules, f"2\n{fit}\n{numbers}") == []
    assert codes(rules, f"2\n{fit}\n{numbers.replace(' 4', '')}") == ["support-vector-length"]
