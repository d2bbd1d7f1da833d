"""Plug-ins, as installed distributions that a fresh process finds through their entry points."""

import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import numpy as np
import pytest

from tests.support import edited, numbers, svmlight_text

EXAMPLES = Path(__file__).parents[2] / "examples"
PROJECT = EXAMPLES / "svm-multiclass"
SAMPLE = (PROJECT / "sample.model").read_text()
GRAMMAR = 'start: "tiny" weight+\nweight: NUMBER\n%import ovoparse (NUMBER, WHITE_SPACE)\n%ignore WHITE_SPACE\n'
HEAD = "import re\nfrom pathlib import Path\nfrom ovoparse import *\nGRAMMAR = Path(__file__).with_suffix('.lark')\n"
BROKEN = {
    "raises": ("raise RuntimeError('no licence')", "no licence"),
    "exits": ("raise SystemExit(3)", "SystemExit"),
    "lacks": ("import absent_package", "absent_package"),
    "no_format": ("FORMAT = 7", "is not an ovoparse.Format"),
    "taken": ("FORMAT = Format('libsvm', GRAMMAR)", "named libsvm already"),
    "no_grammar": ("FORMAT = Format('a', 'absent.lark', keywords=('a',))", "grammar must be"),
    "bad_grammar": ("GRAMMAR.write_text('start = x')\nFORMAT = Format('b', GRAMMAR)", "bad_grammar.lark:1:7"),
    "bad_keyword": ("FORMAT = Format('c', GRAMMAR, keywords=('',))", "keywords must be"),
    "bad_signature": ("FORMAT = Format('d', GRAMMAR, signature=re.compile('text'))", "signature must be"),
    "bad_transformer": ("FORMAT = Format('e', GRAMMAR, dict)", "transformer must be"),
    "bad_kind": ("FORMAT = Format('f', GRAMMAR, kind='models')", "kind must be"),
}
FAILING = """
class Failing(FormatTransformer):
    def finish(self, document):
        raise KeyError("oops")
FORMAT = Format("failing", GRAMMAR, Failing, keywords=("tiny",))
"""


def register(site, name, entry_points):
    """Write the metadata that an installer leaves."""
    folder = site / f"{name.replace('-', '_')}-0.1.0.dist-info"
    folder.mkdir()
    (folder / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 0.1.0\n")
    groups = (f"[{group}]\n" + "".join(f"{k} = {v}\n" for k, v in own.items()) for group, own in entry_points.items())
    (folder / "entry_points.txt").write_text("".join(groups))


def add_module(site, name, code, grammar=GRAMMAR):
    (site / f"{name}.py").write_text(HEAD + code)
    (site / f"{name}.lark").write_text(grammar)
    register(site, name, {"ovoparse.formats": {name: f"{name}:FORMAT"}})


@pytest.fixture
def site(tmp_path):
    """A folder of packages that has the example plug-in, and is the working directory of `command`."""
    project = tomllib.loads((PROJECT / "pyproject.toml").read_text())["project"]
    shutil.copytree(PROJECT / "ovoparse_svm_multiclass", tmp_path / "ovoparse_svm_multiclass")
    register(tmp_path, project["name"], project["entry-points"])
    return tmp_path


def command(site, *arguments):
    path = os.pathsep.join([str(site), str(EXAMPLES.parent)])
    done = subprocess.run(
        [sys.executable, "-m", "ovoparse", *map(str, arguments)],
        capture_output=True,
        text=True,
        cwd=site,
        env=os.environ | {"PYTHONPATH": path},
    )
    assert "Traceback" not in done.stderr, done.stderr
    return done


@pytest.mark.parametrize(("classes", "width"), [(2, 3), (5, 4), (4, 2000)])
def test_the_example_is_detected_and_predicts_the_highest_score(classes, width, site):
    rng = np.random.default_rng(classes)
    weights = rng.normal(size=(classes, width)) * (rng.random((classes, width)) < 0.8)
    X = rng.normal(size=(30, width)).round(3)
    text = edited(edited(SAMPLE, 2, f"{classes} # classes"), 3, f"{width} # features")
    text = edited(text, 11, f"{classes * width + 1} # highest feature index")
    row = " ".join(f"{j + 1}:{numbers(w)}" for j, w in enumerate(weights.ravel()) if w)
    (site / "model").write_text(edited(text, 15, f"1 qid:0 {row} #"))
    (site / "new").write_text(svmlight_text(X, np.ones(len(X))))
    predicted = command(site, "predict", "model", "new").stdout.split()
    assert predicted == [str(best + 1) for best in (X @ weights.T).argmax(axis=1)]


def test_the_example_places_its_own_faults(site):
    texts = {
        "a": edited(SAMPLE, 15, "1 qid:0 1:1 7:1 #"),
        "b": edited(SAMPLE, 5, "2 # kernel type"),
        "c": edited(SAMPLE, 2, "0 # number of classes"),
        "d": edited(SAMPLE, 15, None),
        "e": edited(SAMPLE, 15, "1 qid:0 1:1x #"),
    }
    for name, text in texts.items():
        (site / name).write_text(text)
    found = command(site, "check", *texts, "--output-format", "concise").stdout.splitlines()
    assert [line.split("]")[0] for line in found if "[" in line] == [
        "a:15:13: error[index-order",
        "b:5:1: error[unsupported",
        "c:2:1: error[out-of-range",
        "d:13:1: error[support-vector-count",
        "e:15:11: error[unexpected-text",
    ]


def test_the_grammar_command_uses_an_installed_plugins_code(site):
    done = command(site, "grammar", "ovoparse_svm_multiclass/svm_multiclass.lark", PROJECT / "sample.model")
    assert (done.returncode, "weight_vector: 3 rows" in done.stdout) == (0, True)


def test_broken_plugins_are_named_and_break_nothing_else(site):
    for name, (code, _) in BROKEN.items():
        add_module(site, name, code)
    listing = command(site, "formats")
    assert listing.returncode == 0
    assert "linear SVM-multiclass model (plug-in)" in listing.stdout
    warnings = listing.stderr.splitlines()
    for name, (_, reason) in BROKEN.items():
        assert sum(f"plug-in {name} is broken" in line and reason in line for line in warnings) == 1, name
    files = [PROJECT / "sample.model", *EXAMPLES.glob("flowers.*")]
    assert command(site, "check", *files, "--strict").returncode == 0
    named = command(site, "check", files[0], "--format", "raises")
    assert (named.returncode, "no licence" in named.stderr) == (2, True)


def test_a_plugin_is_detected_by_the_keyword_that_its_grammar_opens_with(site):
    add_module(site, "tiny", "FORMAT = Format('tiny', GRAMMAR)")
    (site / "model").write_text("tiny 2 3\n")
    (site / "new").write_text("0 1:1 2:10\n")
    assert command(site, "predict", "model", "new").stdout.split() == ["32"]


def test_a_transformer_that_raises_gives_a_diagnostic(site):
    add_module(site, "failing", FAILING)
    (site / "model").write_text("tiny 2 3\n")
    done = command(site, "check", "model")
    assert (done.returncode, "error[plugin-failed]" in done.stdout, "oops" in done.stdout) == (1, True, True)


def test_a_grammar_file_runs_no_code_that_lies_beside_it(site):
    (site / "mine.lark").write_text(GRAMMAR)
    (site / "mine.py").write_text("open('ran', 'w')")
    (site / "model").write_text("tiny 2 3\n")
    assert command(site, "check", "model", "--grammar", "mine.lark").returncode == 0
    assert not (site / "ran").exists()
