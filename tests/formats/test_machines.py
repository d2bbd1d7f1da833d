"""Models with a block for each pair of classes, written here from scikit-learn's arrays and held against it."""

import textwrap
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pytest
from sklearn.svm import SVC, SVR, OneClassSVM

import ovoparse
from tests.support import run

HEAD = r"""
%import ovoparse (NUMBER, INTEGER, NAME, BLANKS, _NL, value, pair, times, vocabulary_2)
%ignore BLANKS
head: vocabulary_2 task rbf class_names?
task: "task" (classification | regression | one_class) _NL
classification: "svc"
regression: "svr"
one_class: "novelty"
rbf: "rbf" gamma _NL
gamma: NUMBER
class_names: "classes" class_name+ _NL
class_name: NAME
nb_terms: "terms" INTEGER
coefficient: NUMBER
intercept: NUMBER
"""
BY_NUMBER = """
%import ovoparse (zero_based, intercept_subtracted)
start: head zero_based intercept_subtracted nb_svs _NL support_vector+ machine*
nb_svs: "pool" INTEGER
support_vector: "v" value+ _NL
machine: nb_terms _NL intercepts? coefficients vector_numbers?
intercepts: "rho" intercept+ _NL
coefficients: "alpha" coefficient+ _NL
vector_numbers: "index" vector_number+ _NL
vector_number: NUMBER
"""
BY_ID = """
%import ovoparse (positive_favours_second)
start: head positive_favours_second support_vector+ machine+
support_vector: "v" vector_id pair* _NL
machine: "pair" class_name+ _NL "b" intercept _NL ("term" vector_id coefficient _NL)+
vector_id: NAME
"""
OWN_ROWS = """
start: head machine+
machine: "pair" class_name class_name nb_terms _NL support_vector+ "b" intercept _NL
support_vector: coefficient value+ _NL
"""
SIDE_BY_SIDE = """
start: head support_vector+ machine+
support_vector: "v" value+ _NL
machine: "f" intercept coefficient+ vector_number+ _NL
vector_number: NUMBER
"""


class Function(NamedTuple):
    """A value above 0 favours the first name."""

    names: tuple
    intercept: float
    coefficients: np.ndarray
    places: np.ndarray

    def turned(self):
        return Function(self.names[::-1], -self.intercept, -self.coefficients, self.places)


def examples(nb_classes, seed=0):
    rng = np.random.default_rng(seed)
    classes = np.arange(20 * nb_classes) % nb_classes
    X = rng.normal(size=(nb_classes, 3))[classes] * 1.5 + rng.normal(size=(len(classes), 3))
    return X, classes + 10


def trained(nb_classes):
    """An SVC, its vectors in a shuffled pool, and its decision functions."""
    svc = SVC(gamma=0.5, C=3, decision_function_shape="ovo").fit(*examples(nb_classes))
    owners = np.repeat(np.arange(nb_classes), svc.n_support_)
    order = np.random.default_rng(1).permutation(len(owners))
    place_of = np.argsort(order)
    sign = -1 if nb_classes == 2 else 1
    functions = []
    for (low, high), intercept in zip(combinations(range(nb_classes), 2), svc.intercept_, strict=True):
        row = np.where(owners == low, svc.dual_coef_[high - 1], 0) + np.where(owners == high, svc.dual_coef_[low], 0)
        used = np.flatnonzero(row)
        functions.append(Function((10 + low, 10 + high), sign * intercept, sign * row[used], place_of[used]))
    return svc, svc.support_vectors_[order], functions


def words(numbers):
    return " ".join(map(str, numbers))


def head(functions):
    names = sorted({name for function in functions for name in function.names})
    return ["task svc", "rbf 0.5", f"classes {words(names)}"]


def in_any_order(functions):
    """The last pair first, and every other one with its classes the other way round."""
    return [function if place % 2 else function.turned() for place, function in enumerate(functions[::-1])]


def by_number(pool, functions):
    lines = [*head(functions), f"pool {len(pool)}", *(f"v {words(vector)}" for vector in pool)]
    for _, intercept, coefficients, places in functions:
        lines += [f"terms {len(places)}", f"rho {-intercept}", f"alpha {words(coefficients)}", f"index {words(places)}"]
    return lines


def by_id(pool, functions):
    lines = head(functions)
    lines += [f"v sv{place} 1:{x} 2:{y} 3:{z}" for place, (x, y, z) in enumerate(pool)]
    for names, intercept, coefficients, places in in_any_order(functions):
        lines += [f"pair {words(names[::-1])}", f"b {intercept}"]
        lines += [f"term sv{place} {coefficient}" for place, coefficient in zip(places, coefficients, strict=True)]
    return lines


def own_rows(pool, functions):
    lines = head(functions)
    for names, intercept, coefficients, places in in_any_order(functions):
        lines.append(f"pair {words(names)} terms {len(places)}")
        lines += [words(row) for row in np.column_stack([coefficients, pool[places]])]
        lines.append(f"b {intercept}")
    return lines


def side_by_side(pool, functions):
    lines = [*head(functions), *(f"v {words(vector)}" for vector in pool)]
    return lines + [f"f {own.intercept} {words(own.coefficients)} {words(own.places + 1)}" for own in functions]


WRITERS = {BY_NUMBER: by_number, BY_ID: by_id, OWN_ROWS: own_rows, SIDE_BY_SIDE: side_by_side}
each_layout = pytest.mark.parametrize("rules", WRITERS, ids=[writer.__name__ for writer in WRITERS.values()])


@pytest.fixture
def save(tmp_path):
    def save(rules, lines):
        (tmp_path / "format.lark").write_text(HEAD + rules)
        (tmp_path / "model.txt").write_text("\n".join(lines) + "\n")
        return tmp_path / "model.txt", tmp_path / "format.lark"

    return save


@pytest.fixture
def load(save):
    def load(rules, lines):
        path, grammar = save(rules, lines)
        assert not ovoparse.check(path, grammar=grammar, deep=True)
        return ovoparse.load_model(path, grammar=grammar)

    return load


@pytest.fixture
def check(save):
    def check(rules, lines):
        path, grammar = save(rules, lines)
        return list(ovoparse.check(path, grammar=grammar))

    return check


@each_layout
@pytest.mark.parametrize("nb_classes", [2, 3, 5])
def test_predicts_as_scikit_learn_does_and_so_does_its_libsvm_file(load, tmp_path, rules, nb_classes):
    svc, pool, functions = trained(nb_classes)
    model = load(rules, WRITERS[rules](pool, functions))
    X = np.random.default_rng(2).normal(size=(300, 3)) * 2
    assert model.predict(X).tolist() == svc.predict(X).tolist()
    assert np.allclose(abs(model.decision_function(X)), abs(svc.decision_function(X)))
    ovoparse.dump(model, tmp_path / "out.model", format="libsvm")
    converted = ovoparse.load_model(tmp_path / "out.model")
    assert converted.index_base == 1
    assert converted.predict(X).tolist() == svc.predict(X).tolist()
    if rules != OWN_ROWS:
        assert model.class_sizes == tuple(svc.n_support_)


@pytest.mark.parametrize(("task", "estimator"), [("svr", SVR(gamma=0.5)), ("novelty", OneClassSVM(gamma=0.5))])
def test_the_only_machine_may_take_the_whole_pool(load, task, estimator):
    X, _ = examples(2)
    estimator.fit(X, X[:, 0])
    pool = estimator.support_vectors_
    lines = [f"task {task}", "rbf 0.5", f"pool {len(pool)}", *(f"v {words(vector)}" for vector in pool)]
    lines += [f"terms {len(pool)}", f"rho {-estimator.intercept_[0]}", f"alpha {words(estimator.dual_coef_[0])}"]
    assert np.allclose(load(BY_NUMBER, lines).predict(X + 0.1), estimator.predict(X + 0.1))


def test_without_a_list_the_classes_are_those_that_the_machines_name(load):
    svc, pool, functions = trained(3)
    model = load(BY_ID, [line for line in by_id(pool, functions) if not line.startswith("classes")])
    X, _ = examples(3)
    assert sorted(model.classes) == ["10", "11", "12"]
    assert model.predict(X).tolist() == svc.predict(X).tolist()


def test_a_default_is_the_intercept_of_each_machine_that_has_none(load):
    rules = BY_NUMBER.replace("intercepts?", 'intercepts? default{intercept, "4"}') + "%import ovoparse.default\n"
    lines = [line for line in by_number(np.eye(3), SMALL) if line != "rho -1.5"]
    assert load(rules, lines).intercepts.tolist() == [0.5, -4, 2.5]


def test_a_linear_model_of_summed_vectors_breaks_no_law(load, tmp_path):
    X, y = examples(5)
    svc = SVC(kernel="linear").fit(X, y)
    pairs = zip(combinations(svc.classes_, 2), svc.intercept_, strict=True)
    functions = [Function(names, intercept, [1], [place]) for place, (names, intercept) in enumerate(pairs)]
    lines = [line for line in by_number(svc.coef_, functions) if not line.startswith("rbf")]
    model = load(BY_NUMBER + "%override head: vocabulary_2 task class_names\n", lines)
    ovoparse.dump(model, tmp_path / "out.model", format="libsvm")
    assert not ovoparse.check(tmp_path / "out.model")
    assert ovoparse.load_model(tmp_path / "out.model").predict(X).tolist() == svc.predict(X).tolist()


def test_a_pair_whose_signs_are_all_turned_leaves_each_vector_in_its_class(save):
    svc, pool, functions = trained(4)
    functions[0] = functions[0].turned()
    path, grammar = save(BY_NUMBER, by_number(pool, functions))
    with pytest.warns(ovoparse.FileWarning, match="model-misfit"):
        assert ovoparse.load_model(path, grammar=grammar).class_sizes == tuple(svc.n_support_)


@pytest.mark.parametrize("seed", range(5))
def test_any_terms_give_the_sums_that_the_file_states(load, seed):
    """Vectors that serve several classes or none, with signs that no training would give."""
    rng = np.random.default_rng(seed)
    pool = rng.integers(-2, 3, size=(7, 3)) / 2
    functions = []
    for names in combinations("abcd", 2):
        places = rng.permutation(6)[: rng.integers(1, 5)]
        functions.append(Function(names, rng.integers(-3, 4), rng.integers(-3, 4, len(places)), places))
    X = rng.normal(size=(20, 3))
    kernel = np.exp(-0.5 * ((X[:, None] - pool) ** 2).sum(axis=2))
    sums = np.column_stack([kernel[:, own.places] @ own.coefficients + own.intercept for own in functions])
    for rules, write in WRITERS.items():
        assert np.allclose(load(rules, write(pool, functions)).decision_function(X), sums)


SMALL = [
    Function(("a", "b"), 0.5, np.array([1, -1]), np.array([0, 1])),
    Function(("a", "c"), 1.5, np.array([2, -2]), np.array([0, 2])),
    Function(("b", "c"), 2.5, np.array([3, -3]), np.array([1, 2])),
]


@pytest.mark.parametrize(
    ("rules", "old", "new", "code", "at"),
    [
        (BY_NUMBER, "terms 2\nrho -1.5", "terms 3\nrho -1.5", "term-count", "terms 3"),
        (BY_NUMBER, "alpha 2 -2", "alpha 2", "term-count", "alpha 2"),
        (BY_NUMBER, "alpha 2 -2", "alpha 2 -2 7", "term-count", "alpha 2 -2 7"),
        (BY_NUMBER, "alpha 2 -2", "alpha 2 nan", "not-finite", "alpha 2 nan"),
        (BY_NUMBER, "index 0 2", "index 2", "term-count", "index 2"),
        (BY_NUMBER, "index 0 2", "index 0 2 1", "term-count", "index 0 2 1"),
        (BY_NUMBER, "index 0 2", "index 0 2 2", "vector-reference", "index 0 2 2"),
        (BY_NUMBER, "index 0 2", "index 0 0", "vector-reference", "index 0 0"),
        (BY_NUMBER, "index 0 2", "index 0 3", "vector-reference", "index 0 3"),
        (BY_NUMBER, "index 0 2", "index -1 2", "vector-reference", "index -1 2"),
        (BY_NUMBER, "index 0 2", "index 0 1.5", "vector-reference", "index 0 1.5"),
        (BY_NUMBER, "index 0 2", "index 0 inf", "vector-reference", "index 0 inf"),
        (BY_NUMBER, "index 0 2", "index 0 1e30", "vector-reference", "index 0 1e30"),
        (BY_NUMBER, "index 0 2\n", "", "missing-key", "alpha 2 -2"),
        (BY_NUMBER, "rho -1.5\n", "", "missing-key", "terms 2"),
        (BY_NUMBER, "rho -1.5", "rho -1 5", "intercept-count", "rho -1 5"),
        (BY_NUMBER, "v 0 1 0\n", "", "support-vector-count", "pool 3"),
        (BY_NUMBER, "terms 2\nrho -1.5\nalpha 2 -2\nindex 0 2\n", "", "machine-count", "terms 2"),
        (BY_NUMBER, "classes a b c", "classes a b", "machine-count", "terms 2"),
        (BY_ID, "v sv1", "v sv0", "vector-reference", "v sv0 1:0 2:1 3:0"),
        (BY_ID, "term sv2 -2", "term sv9 -2", "vector-reference", "term sv9 -2"),
        (BY_ID, "term sv2 -2", "term sv0 -2", "vector-reference", "term sv0 -2"),
        (BY_ID, "pair c a", "pair c x", "machine-pair", "pair c x"),
        (BY_ID, "pair c a", "pair c c", "machine-pair", "pair c c"),
        (BY_ID, "pair c a", "pair c", "machine-pair", "pair c"),
        (BY_ID, "pair c a", "pair c b", "machine-pair", "pair c b"),
        (BY_ID, "pair c a\nb 1.5\nterm sv0 2\nterm sv2 -2\n", "", "machine-count", "pair a b"),
        (OWN_ROWS, "-2 0 0 1\n", "", "term-count", "pair a c terms 2"),
        (OWN_ROWS, "-2 0 0 1", "-2 0 1", "support-vector-length", "-2 0 1"),
        (SIDE_BY_SIDE, "2 -2 1 3", "2 -2 3", "term-count", "f 1.5 2 -2 3"),
    ],
    ids=lambda given: given if len(given) < 30 else "",
)
def test_one_slip_gives_one_error_on_its_line(check, rules, old, new, code, at):
    text = "\n".join(WRITERS[rules](np.eye(3, dtype=int), SMALL))
    assert old in text
    lines = text.replace(old, new).splitlines()
    assert [(found.code, lines[found.line - 1]) for found in check(rules, lines)] == [(code, at)]


@pytest.mark.parametrize("copies", [0, 2])
@pytest.mark.parametrize("position", [0, 7, 13, 22, 29])
def test_a_slip_in_a_list_that_wraps_is_found_on_its_line(check, position, copies):
    rules = BY_NUMBER.replace('"alpha" coefficient+ _NL', '"alpha" (coefficient+ _NL)+')
    numbers = [f"{number / 7:.4f}" for number in range(30)]
    function = Function(("a", "b"), 0, numbers, np.arange(30))
    *lines, alpha, index = by_number(np.ones((30, 2)), [function])
    lines += [*textwrap.wrap(alpha, 50), index]
    (line,) = [number for number, text in enumerate(lines) if numbers[position] in text]
    lines[line] = words(lines[line].replace(numbers[position], words([numbers[position]] * copies)).split())
    assert [(found.code, found.line) for found in check(rules, lines)] == [("term-count", line + 1)]


def test_diff_counts_the_vectors_as_the_file_does(save, tmp_path):
    functions = [function._replace(places=2 - function.places) for function in SMALL]
    path, grammar = save(BY_NUMBER, by_number(np.eye(3), functions))
    (tmp_path / "edited.txt").write_text(path.read_text().replace("alpha 3 -3", "alpha 3 -4"))
    output = run("diff", "--grammar", str(grammar), str(path), str(tmp_path / "edited.txt")).output
    assert 'coefficient of support vector 1 (class "c") against "b"' in output
    assert "edited.txt:18:9" in output


def test_a_machine_may_have_no_terms(load):
    rules = BY_ID.replace("_NL)+", "_NL)*")
    functions = [SMALL[0]._replace(coefficients=np.arange(0), places=np.arange(0)), *SMALL[1:]]
    assert load(rules, by_id(np.eye(3), functions)).decision_function([[1, 2, 3]])[0, 0] == 0.5


@pytest.mark.usefixtures("either_way")
@pytest.mark.parametrize("machine", ['"b" intercept _NL support_vector+', 'support_vector+ "b" intercept _NL'])
def test_rows_may_open_or_close_their_machine(load, machine):
    rules = f"start: head machine+\nmachine: {machine}\nsupport_vector: coefficient value+ _NL\n"
    lines = head(SMALL)
    for _, intercept, coefficients, places in SMALL:
        rows = [words(row) for row in np.column_stack([coefficients, np.eye(3)[places]])]
        lines += [*rows, f"b {intercept}"] if machine.startswith("support") else [f"b {intercept}", *rows]
    X = [[1, 2, 3]]
    expected = load(BY_NUMBER, by_number(np.eye(3), SMALL)).decision_function(X)
    assert np.allclose(load(rules, lines).decision_function(X), expected)


def test_signs_may_stand_apart_as_weka_prints_them(load):
    rules = """
start: head machine+
machine: "pair" class_name class_name _NL (("+" | minus) coefficient "*" support_vector)+ ("+" | minus) intercept _NL
support_vector: "<" value+ ">" _NL
%import ovoparse.minus
"""
    lines = ["task svc", "rbf 0.5", "pair a b", "+ 2 * <1 0>", "- 3 * <0 1>", "- 0.5"]
    assert load(rules, lines).decision_function([[1, 0]]) == pytest.approx(2 - 3 * np.exp(-1) - 0.5)


def test_nu_svc_is_known_in_any_letter_case(load):
    lines = [line.replace("svc", "NU_SVC") for line in by_number(np.eye(3), SMALL)]
    assert load(BY_NUMBER + '%override classification: "NU_SVC"\n', lines).parameters == {"svm_type": "nu_svc"}


@pytest.mark.parametrize("rules", [BY_NUMBER, BY_ID, OWN_ROWS], ids=["by_number", "by_id", "own_rows"])
@pytest.mark.parametrize("pair", range(3))
@pytest.mark.parametrize("code", ["suspect-coefficient", "suspect-intercept"])
def test_an_audit_names_an_edited_number_and_its_value_as_the_file_has_it(check, rules, pair, code):
    _, pool, functions = trained(3)
    sound = WRITERS[rules](pool, functions)
    if code == "suspect-intercept":
        functions[pair] = functions[pair]._replace(intercept=functions[pair].intercept + 0.7)
    else:
        functions[pair].coefficients[1] *= 1.7
    edited = WRITERS[rules](pool, functions)
    (found,) = check(rules, edited)
    line = found.line - 1
    ((right, wrong),) = [
        both for both in zip(sound[line].split(), edited[line].split(), strict=True) if len(set(both)) > 1
    ]
    assert found.code == code
    assert edited[line][found.column - 1 :].startswith(wrong)
    assert float(found.fix.edits[0].text) == pytest.approx(float(right), abs=0.01)


@pytest.mark.parametrize(
    ("rules", "old", "new", "message"),
    [
        (BY_NUMBER, "machine", "block", "means nothing without a machine"),
        (BY_NUMBER, "machine*", "machine* intercept", "intercept stands outside machine"),
        (BY_NUMBER, "intercepts? ", "", "needs intercept"),
        (BY_NUMBER, " coefficients ", " ", "needs coefficient"),
        (BY_NUMBER, "machine: nb_terms", "machine: nb_svs", "nb_svs counts the vectors of the whole file"),
        (BY_NUMBER, "support_vector+", "value+ _NL", "needs its vectors as support_vector rows"),
        (BY_NUMBER, '"v" value+', '"v" coefficient ":" value+', "coefficient stands outside machine"),
        (BY_NUMBER, '"v" value+', '"v" class_name value+', "class follows from its machines"),
        (BY_ID, '"v" vector_id', '"v"', "needs a vector_id"),
        (BY_ID, '"term" vector_id', '"term"', "no machine refers to one"),
        (BY_ID, "class_name+", "class_name", "names two or none"),
        (OWN_ROWS, "head machine+", "head support_vector machine+", "outside machine"),
        (OWN_ROWS, "coefficient value+", 'coefficient+ ":" value+', "has one coefficient"),
    ],
    ids=lambda given: given if len(given) < 45 else "",
)
def test_a_grammar_that_leaves_its_machines_open_is_refused(save, rules, old, new, message):
    assert old in rules
    path, grammar = save(rules.replace(old, new), [])
    with pytest.raises(ovoparse.InvalidFile, match=message):
        ovoparse.load_model(path, grammar=grammar)
