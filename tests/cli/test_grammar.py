"""`ovoparse grammar`, and what any command makes of a faulty grammar."""

import re
from pathlib import Path

import pytest

from tests.formats.invented import FREE, INVENTED, LINES, saved
from tests.support import run

FLOWERS = Path(__file__).parents[2] / "examples" / "flowers.ovo"
SOUND = (
    """start: kernel intercept _NL support_vector+
kernel: linear | rbf
linear: "linear"
rbf: "rbf" gamma
gamma: NUMBER
intercept: "b" NUMBER
support_vector: coefficient value+ _NL
coefficient: NUMBER"""
    + LINES
)
WEIGHTS = "\nweight: NUMBER\nintercept: NUMBER\nclass_name: NAME" + FREE
EXAMPLES = "start: example+\ntarget: NUMBER\nexample: "


def changed(old, new, more=""):
    assert old in SOUND
    return SOUND.replace(old, new) + more


# The code, the grammar with ▸ at the place of the fault, and words of the message or its help.
FAULTY = [
    ("syntax", changed("gamma: NUMBER", "gamma ▸= NUMBER"), "cannot stand here"),
    ("syntax", changed('"rbf" gamma', '("rbf" gamma▸'), "the end of the line"),
    ("error", changed("gamma: NUMBER", "gamma: ▸NUMBR"), "did you mean NUMBER?"),
    ("error", changed("gamma: NUMBER", "gamma: ▸NUMBER_OR_COMMA"), "%import ovoparse (NUMBER_OR_COMMA)"),
    ("error", changed("gamma: NUMBER", "gamma: ▸/[0-9/"), "regular expression"),
    ("error", changed("gamma: NUMBER", "gamma: ▸/[0-9]*/"), "empty text"),
    ("error", changed("value+", "value▸~3..1"), "is empty"),
    ("error", changed("value+", "▸times{value, NUMBER}"), "the rule that reads its count"),
    ("error", "▸" + changed("start:", "begin:"), "no rule named start"),
    ("error", '%import ovo.start\n%override ▸linear: "dot"', "must import each name"),
    ("import", "%import ▸libsmv (start)", "did you mean libsvm?"),
    ("import", "%import .▸absent.start", "absent.lark"),
    ("import", "%import .▸mine.start", "importing itself"),
    ("import", "%import ovo (start, ▸gama)", "did you mean gamma?"),
    ("import", "%import ▸ovo", "must name"),
    ("import", SOUND + "%import common.▸FLOT", "did you mean FLOAT?"),
    ("import", SOUND + "%import ovoparse.▸nb_ins", "define it yourself"),
    ("override", "%import ovo.start\n%import ovoparse.NUMBER\n%override ▸NUMBER: /[0-9]+/", "changes nothing"),
    ("name", changed("intercept", "intercep").replace("intercep:", "▸intercep:"), "did you mean intercept?"),
    ("incomplete", "▸" + changed("kernel intercept", "kernel"), "needs intercept"),
    ("incomplete", "▸" + changed("coefficient value+", "value+"), "needs coefficient"),
    ("incomplete", changed('rbf: "rbf" gamma', '▸rbf: "rbf"'), "gamma for its rbf kernel"),
    ("incomplete", "▸start: weight+ intercept+" + WEIGHTS, "needs nb_ins"),
    ("incomplete", "start: times{weight, n}\n▸n: INTEGER" + WEIGHTS, "a place where n is read"),
    ("incomplete", "start: example+\n▸example: target _NL\ntarget: NUMBER" + LINES, "value (or pair)"),
    ("misuse", changed('intercept: "b" NUMBER', '▸intercept: "b" NUMBER+'), "can read several"),
    ("misuse", changed("gamma: NUMBER", "▸gamma: NUMBER?"), "without reading one"),
    ("misuse", changed("gamma: NUMBER", "gamma: ▸number\nnumber: NUMBER"), "call the inner rule _number"),
    ("misuse", changed("coefficient: NUMBER", '▸coefficient: "-"? /[0-9.]+/'), "minus sign"),
    ("misuse", changed("coefficient: NUMBER", "▸coefficient: /[0-9,]+[.]?[0-9]*/"), "decimal mark"),
    ("misuse", changed("coefficient value+", "▸target coefficient value+", "target: NUMBER"), "must have its sign"),
    ("misuse", changed("coefficient value+", "▸weight value+", "weight: NUMBER"), "is its coefficient"),
    ("misuse", changed("support_vector: coefficient value+", "▸support_vector: coefficient (pair | value)+"), "index"),
    ("misuse", changed("kernel: linear | rbf", '▸kernel: "linear" | rbf'), "which kernel it is"),
    ("misuse", changed('"linear"', '"linear" ▸gamma'), "linear kernel has no gamma"),
    ("misuse", changed("kernel intercept", "kernel label intercept", "▸label: INTEGER"), "a class is class_name"),
    ("misuse", changed("kernel intercept", "kernel bias", "▸bias: NUMBER"), "is an intercept"),
    ("misuse", SOUND + "%import ovoparse.▸intercept_subtracted", "has no effect"),
    ("misuse", changed("start:", "start: zero_based", '▸zero_based: "zero" INTEGER'), "whatever value"),
    ("misuse", changed("start:", "start: ▸highest_score_wins", "%import ovoparse.highest_score_wins"), "weight"),
    ("misuse", 'start: bias "w" weight+\n▸bias: NUMBER' + WEIGHTS, "one more input"),
    ("misuse", 'start: intercepts "w" weight+\n▸intercepts: NUMBER+' + WEIGHTS, "no intercept in it"),
    ("misuse", 'start: (class_name ":" weight+)+\n▸' + WEIGHTS[1:], "weight_vector"),
    ("misuse", 'start: ("(" coefficient ":" value+ ")")+ intercept\n▸coefficient: NUMBER' + WEIGHTS, "support_vector"),
    ("misuse", 'start: example+\ntarget: NUMBER\n▸example: target ("," (value | "?"))+ _NL' + LINES, "would shift"),
    ("misuse", 'start: example+\n▸target: "0" | "1"\nexample: target value+ _NL' + LINES, "/0|1/"),
    ("misuse", EXAMPLES + "▸label value+ _NL\nlabel: INTEGER" + LINES, "a single number is a target"),
    ("misuse", EXAMPLES + '▸target+ ":" value+ _NL' + LINES, "has one target"),
    ("conflict", changed("coefficient value+ _NL\n", 'coefficient+ value? "," _NL\n▸'), "nothing tells which"),
]


def reported(output):
    return re.findall(r"^(\w+)\[([\w-]+)\].*\n *--> .*?([\w.]+):(\d+):(\d+)$", output, re.MULTILINE)


@pytest.mark.parametrize(("code", "marked", "words"), FAULTY, ids=[f"{case[0]}-{case[2]}" for case in FAULTY])
def test_a_fault_is_placed_in_the_grammar_by_any_command(code, marked, words, tmp_path):
    path, before = saved(tmp_path, marked.replace("▸", "")), marked[: marked.index("▸")].split("\n")
    for command in (["grammar", path], ["check", FLOWERS, "--grammar", path]):
        result = run(*command)
        assert reported(result.output) == [
            ("error", f"grammar-{code}", "mine.lark", str(len(before)), str(len(before[-1]) + 1))
        ], result.output
        assert (result.exit_code, words in result.output) == (1, True), result.output


@pytest.mark.parametrize(
    "command", [["predict", FLOWERS], ["info"], ["diff", FLOWERS], ["convert", "--to=ovo", FLOWERS]]
)
def test_the_other_commands_say_the_same(command, tmp_path):
    last = tmp_path / "out" if command[0] == "convert" else FLOWERS
    result = run(*command, last, "--grammar", saved(tmp_path, "start = x"))
    assert (result.exit_code, reported(result.output)) == (1, [("error", "grammar-syntax", "mine.lark", "1", "7")])


@pytest.mark.parametrize(("imported", "code"), [("\nstart = x", "grammar-syntax"), ("\nstart:x", "grammar-error")])
def test_a_fault_in_an_imported_file_is_placed_there(imported, code, tmp_path):
    saved(tmp_path, imported, "base.lark")
    result = run("grammar", saved(tmp_path, "%import .base.start"))
    assert reported(result.output) == [("error", code, "base.lark", "2", "7")]


def test_a_conflict_that_lark_settles_is_a_warning(tmp_path):
    result = run("grammar", saved(tmp_path, 'start: first "x"?\nfirst: weight "x"?' + WEIGHTS))
    assert (result.exit_code, reported(result.output)) == (0, [("warning", "grammar-conflict", "mine.lark", "2", "1")])


@pytest.mark.parametrize("name", INVENTED)
def test_a_sound_grammar_has_no_diagnostics(name, tmp_path):
    result = run("grammar", saved(tmp_path, INVENTED[name].grammar))
    assert (result.exit_code, reported(result.output)) == (0, [])


@pytest.mark.parametrize(
    ("grammar", "line"),
    [
        (SOUND, "fast  support_vector: rows"),
        (changed("support_vector+", '(support_vector "next")+'), "fast  support_vector: rows, as long as"),
        (changed("support_vector+", "(support_vector /[a-z]+/)+"), "slow  support_vector: it is not repeated by"),
        (changed("coefficient value+", "coefficient _NL value+"), "fast  support_vector: rows, as long as"),
        (changed("coefficient value+", 'coefficient _NL (INTEGER ":" value /[a-z]+/)+'), "it is not one line"),
        (changed("coefficient value+", "coefficient _NL value+"), "fast  value: free numbers"),
        (changed("coefficient: NUMBER", "coefficient: /[0-9]+(?!x)/"), "uses a lookaround"),
        ("start: weight+" + WEIGHTS, "fast  weight: free numbers"),
        ('start: (NAME "=" weight)+' + WEIGHTS, "slow  weight: it is not one terminal that repeats"),
        ('start: weight ("," weight)* "," intercept' + WEIGHTS, "fast  weight: free numbers, as long as"),
        ('start: rho "w" weight+\nrho: NUMBER' + WEIGHTS, "read but not used: rho"),
        (changed("%ignore BLANKS", ""), "blanks are not skipped"),
    ],
)
def test_it_says_what_is_fast_and_what_is_unused(grammar, line, tmp_path):
    assert line in run("grammar", saved(tmp_path, grammar)).stdout


def test_it_shows_each_samples_ast_and_faults(tmp_path):
    (tmp_path / "good").write_text("rbf 0.5 b 2\n1 3 4\n")
    (tmp_path / "bad").write_text("linear b 2\n1 3 x\n")
    grammar = saved(tmp_path, SOUND)
    good = run("grammar", grammar, tmp_path / "good")
    assert (good.exit_code, "gamma: 0.5" in good.stdout, "value: 2 [3.0, 4.0]" in good.stdout) == (0, True, True)
    both = run("grammar", grammar, tmp_path / "bad", tmp_path / "good")
    assert (both.exit_code, "gamma: 0.5" in both.stdout) == (1, True)
    assert reported(both.stdout) == [("error", "unexpected-text", "bad", "2", "5")]


def test_a_grammar_that_cannot_be_opened_is_misuse(tmp_path):
    assert run("grammar", tmp_path / "absent.lark").exit_code == 2


def test_a_grammar_must_be_utf8(tmp_path):
    (tmp_path / "mine.lark").write_bytes(b'start: "\xe4"')
    assert reported(run("grammar", tmp_path / "mine.lark").output) == [("error", "not-utf8", "mine.lark", "1", "9")]
