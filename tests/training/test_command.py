"""`ovoparse train`: what it reads, what it prints, and that the saved model is the trained one."""

import shlex
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.svm import SVC, SVR

import ovoparse
from tests.support import numbers, pairs, run, svmlight_text
from tests.training.cases import ANOVA, RADIAL, curve, examples, parameters, scaled, two_classes

X, Y = two_classes()
NEW, TRUTH = two_classes(90)[0][60:], two_classes(90)[1][60:]
PARAMETERS = parameters("pattern C 2")
VALUES = SVC(C=2, gamma=0.3, tol=1e-8).fit(scaled(X), Y).decision_function(scaled(NEW, X))


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(**{"param.dat": PARAMETERS, "train.dat": examples(X, Y), "new.dat": examples(NEW)})


def write(**files):
    for name, text in files.items():
        Path(name).write_text(text)


def train(line, stdin=None):
    result = run("train", *line.split(), stdin=stdin)
    assert (result.exit_code, result.stderr) == (0, "")
    return result.stdout


def follow(output, data, *more):
    """Run the command that training recommends."""
    words = shlex.split(output.partition("use it with: ovoparse ")[2].splitlines()[0])
    result = run(*(data if word == "DATA" else word for word in words), *more)
    assert (result.exit_code, result.stderr) == (0, "")
    return result.stdout.split()


def csv_text(rows, labels=None):
    lines = ["a,b,c", *(numbers(row).replace(" ", ",") for row in rows)]
    ends = [""] * len(lines) if labels is None else [f",{label}" for label in ["class", *labels]]
    return "".join(f"{line}{end}\n" for line, end in zip(lines, ends, strict=True))


def test_the_model_is_laid_out_as_mysvm_writes_it():
    output = train("param.dat train.dat -o model.svm")
    lines = Path("model.svm").read_text().splitlines()
    assert lines[:3] + lines[4:5] == ["# svm example set", "dimension 3", "number 60", "format xya"]
    assert (np.loadtxt(lines[5:])[:, :4] == np.column_stack([X, Y])).all()
    assert ovoparse.check("model.svm") == ovoparse.check("param.dat", "model.svm", deep=True) == []
    assert_allclose(np.array(follow(output, "new.dat", "--decision"), float), VALUES, atol=1e-4)


@pytest.mark.parametrize(
    ("keys", "data", "header"),
    [
        ("", "".join(f"{t} {numbers(row)}\n" for t, row in zip(Y, X, strict=True)), "format yxa\n"),
        ("", "delimiter ';'\nformat xy\n" + examples(X, Y).split("xy\n")[1].replace(" ", ";"), "delimiter ';'\n"),
        ("format xy delimiter ','", examples(X, Y).split("xy\n")[1].replace(" ", ","), "delimiter ','\nformat xya\n"),
        ("", "format sparse\n" + "".join(f"{pairs(row)} y:{t}\n" for t, row in zip(Y, X, strict=True)), "sparse\n"),
        ("", examples(np.column_stack([X, Y]), Y * 7).replace("xy", "xya"), "format xya\n"),
        ("format xy", svmlight_text(X, Y), "format sparse\n"),
        ("format sparse", svmlight_text(X, Y), "format sparse\n"),
        ("delimiter '.'", svmlight_text(X, Y), "format sparse\n"),
        ("", csv_text(X, Y), "format xya\n"),
    ],
)
def test_training_data_of_any_format(keys, data, header):
    write(**{"param.dat": parameters(f"pattern C 2 {keys}"), "data": data})
    train("param.dat data -o model.svm")
    assert header in Path("model.svm").read_text()
    assert_allclose(ovoparse.load_model("param.dat", "model.svm").decision_function(NEW), VALUES, atol=1e-4)


@pytest.mark.parametrize("files", ["all.dat", "kernel.dat some.dat", "- train.dat", "train.dat param.dat"])
def test_the_recommended_command_works_wherever_the_sections_were(files):
    some = parameters("pattern C 2", "") + examples(X, Y)
    write(**{"all.dat": PARAMETERS + examples(X, Y), "kernel.dat": RADIAL, "some.dat": some})
    output = train(f"{files} -o model.svm", stdin=PARAMETERS)
    assert ("@kernel" in Path("model.svm").read_text()) == ("param.dat" not in files)
    assert_allclose(np.array(follow(output, "new.dat", "--decision"), float), VALUES, atol=1e-4)


@pytest.mark.parametrize(
    ("head", "labels", "task"),
    [
        ("", Y, "classification"),
        ("", np.where(Y > 0, "yes", "no"), "classification"),
        ("", Y + 1, "regression"),
        ("@parameters\n", Y, "regression"),
    ],
)
def test_the_default_task_is_the_same_when_read_back(head, labels, task):
    write(**{"param.dat": head + ANOVA, "data.csv": csv_text(X, labels)})
    training = ovoparse.train("param.dat", "data.csv")
    training.save("model.svm")
    model = ovoparse.load_model("param.dat", "model.svm")
    assert model.task == training.model.task == task
    assert_allclose(model.decision_function(NEW), training.model.decision_function(NEW))


@pytest.mark.parametrize(("positive", "negative"), [("spam", "ham"), ("1", "0"), ("1", "2"), ("7", "3")])
def test_other_labels_come_back(positive, negative):
    write(**{"data.csv": csv_text(X, np.where(Y > 0, positive, negative)), "new.csv": csv_text(NEW)})
    output = train("param.dat data.csv new.csv -o model.svm --label-column class --predictions out")
    expected = np.where(VALUES > 0, positive, negative).tolist()
    assert Path("out").read_text().split() == follow(output, "new.dat") == expected
    assert Path("model.svm").read_text().endswith(f"# +1 stands for {positive}, and -1 for {negative}\n")


@pytest.mark.parametrize("format", ["libsvm", "ovo --width 3"])
def test_other_model_formats(format):
    labels = np.where(Y > 0, 7, 3)
    write(**{"param.dat": parameters("pattern C 2 no_scale"), "data": svmlight_text(X, labels)})
    train(f"param.dat data -o model --to {format}")
    assert ovoparse.check("model", deep=True) == []
    assert (ovoparse.load_model("model").predict(NEW) == SVC(C=2, gamma=0.3).fit(X, labels).predict(NEW)).all()


def test_a_model_without_a_kernel_section_is_usable_though_off_its_margin():
    costs = np.random.default_rng(0).uniform(0.01, 0.02, len(Y))
    rows = "".join(f"{t} cost:{cost} {pairs(row)}\n" for t, cost, row in zip(Y, costs, X, strict=True))
    write(**{"param.dat": parameters("pattern C 1", ""), "data": rows})
    found = follow(train("param.dat data -o model.svm.gz"), "new.dat", "--decision")
    oracle = SVC(kernel="linear", tol=1e-8).fit(scaled(X), Y, sample_weight=costs)
    assert_allclose(np.array(found, float), oracle.decision_function(scaled(NEW, X)), atol=1e-4)
    assert Path("model.svm.gz").read_bytes().startswith(b"\x1f\x8b")


def test_a_format_that_cannot_hold_the_model_is_refused_before_training():
    write(**{"param.dat": parameters("pattern nu 0.99", ANOVA)})
    result = run("train", "param.dat", "train.dat", "-o", "model", "--to", "libsvm")
    assert (result.exit_code, Path("model").exists()) == (1, False)
    assert "anova" in result.stderr
    assert "nu is" not in result.stderr


def test_indices_from_zero_are_not_moved_in_silence():
    write(data=svmlight_text(X, Y, base=0))
    result = run("train", "param.dat", "data", "--zero-based", "-o", "model.svm")
    assert (result.exit_code, Path("model.svm").exists()) == (1, False)
    assert "counts its indices from 0" in result.stderr
    write(**{"param.dat": parameters("pattern no_scale C 2"), "new": svmlight_text(NEW, TRUTH, base=0)})
    assert run("train", "param.dat", "data", "--zero-based", "-o", "model", "--to", "libsvm").exit_code == 0
    found = run("predict", "model", "new", "--zero-based").stdout.split()
    assert (np.array(found, float) == SVC(C=2, gamma=0.3).fit(X, Y).predict(NEW)).all()


def test_sparse_data_is_as_wide_as_the_ranges_of_its_kernel():
    write(**{"param.dat": "@kernel\ntype aggregation\nnumber_parts 1\nrange 2 5\n" + ANOVA}, data=svmlight_text(X, Y))
    train("param.dat data -o model.svm")
    assert ovoparse.load_model("param.dat", "model.svm").nb_ins == 5


def test_further_sets_are_tested_or_predicted():
    write(**{"test.svm": svmlight_text(NEW, TRUTH), "two.dat": examples(NEW[:2]) + examples(NEW[2:5])})
    output = train("param.dat train.dat test.svm two.dat")
    labels = [f"{label}\n" for label in np.where(VALUES > 0, 1, -1)]
    assert f"({np.count_nonzero(np.sign(VALUES) == TRUTH)} of 30)" in output.partition("test on test.svm\n")[2]
    assert output.endswith(
        f"predictions for two.dat, from line 1\n{''.join(labels[:2])}\n"
        f"predictions for two.dat, from line 5\n{''.join(labels[2:5])}"
    )
    assert "not saved" in output


def test_the_table_of_a_search_marks_the_best():
    write(**{"param.dat": parameters("pattern cv 4 search_C m cmin 0.01 cmax 10 cdelta 10")})
    training = ovoparse.train("param.dat", "train.dat", seed=5)
    rows = [line.split() for line in train("param.dat train.dat --seed 5").splitlines()[2:6]]
    assert [row[:2] for row in rows] == [[f"{t.C:g}", f"{t.figures['accuracy']:.2%}"] for t in training.trials]
    assert [float(row[0]) for row in rows if row[-1] == "best"] == [training.C]


def test_print_w_is_in_the_units_of_the_data():
    rows, y = curve()
    write(**{"param.dat": parameters("C 1 print_w", ""), "train.dat": examples(rows, y)})
    printed = [float(line.split(" = ")[1]) for line in train("param.dat train.dat").splitlines() if " = " in line]
    oracle = SVR(kernel="linear", epsilon=0, tol=1e-8).fit(scaled(rows), scaled(y))
    expected = oracle.predict(scaled(NEW, rows)) * y.std(ddof=1) + y.mean()
    assert_allclose(NEW @ printed[:3] + printed[3], expected, atol=1e-4)


def test_the_model_can_go_to_standard_output():
    result = run("train", "param.dat", "train.dat", "new.dat", "-o", "-")
    assert_allclose(ovoparse.load_model("param.dat", result.stdout_bytes).decision_function(NEW), VALUES, atol=1e-4)
    assert "predictions for new.dat" in result.stderr


@pytest.mark.parametrize(
    "options",
    [
        "-o train.dat",
        "-o ./param.dat",
        "-o link",
        "--predictions new.dat",
        "-o out --predictions out",
        "-o missing/model.svm",
        "-o out --to csv",
        "--to libsvm",
        "--gamma 2",
    ],
)
def test_misuse_changes_no_file(options):
    Path("link").symlink_to("train.dat")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert run("train", "param.dat", "train.dat", "new.dat", *options.split()).exit_code == 2
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_save_spares_the_inputs():
    with pytest.raises(ValueError, match="is an input"):
        ovoparse.train("param.dat", Path("train.dat")).save("train.dat")
    assert Path("train.dat").read_text() == examples(X, Y)


def test_saving_replaces_no_input_under_any_name(tmp_path, monkeypatch):
    with open("train.dat", "rb") as data:
        training = ovoparse.train("param.dat", data)
    monkeypatch.chdir(tmp_path.parent)
    for name in ("param.dat", "train.dat"):
        with pytest.raises(ValueError, match="is an input"):
            training.save(tmp_path / name)
        with open(tmp_path / name, "ab") as stream, pytest.raises(ValueError, match="is an input"):
            training.save(stream)


@pytest.mark.parametrize("labels", [("2.50", "1.10"), ("b" * 40, "a" * 40)])
def test_classes_keep_their_spelling(labels):
    rows = "".join(f"{x},{labels[x < 0]}\n" for x in (-2, -1, 1, 2))
    write(**{"table.csv": "x,label\n" + rows})
    assert ovoparse.train("param.dat", "table.csv").model.classes == labels
