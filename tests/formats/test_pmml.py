"""The example grammar for PMML, held to the scikit-learn models that the files are written from."""

import re
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from sklearn.svm import SVC, SVR

import ovoparse
from tests.support import blobs, faults, numbers, only

EXAMPLES = Path(__file__).parents[2] / "examples"
GRAMMAR = EXAMPLES / "pmml/pmml.lark"
SAMPLE = (EXAMPLES / "pmml/sample.pmml").read_text()
KERNELS = {
    "<LinearKernelType/>": {"kernel": "linear"},
    "<RadialBasisKernelType/>": {"kernel": "rbf", "gamma": 1},
    '<PolynomialKernelType gamma="0.25" degree="2"/>': {"kernel": "poly", "gamma": 0.25, "degree": 2, "coef0": 1},
    '<SigmoidKernelType gamma="0.02" coef0="0.0"/>': {"kernel": "sigmoid", "gamma": 0.02},
}


def machine(attributes, ids, coefficients, intercept):
    vectors = "".join(f'<SupportVector vectorId="{id}"/>\n' for id in ids)
    terms = "".join(f'<Coefficient value="{value}"/>\n' for value in coefficients)
    return (
        f"<SupportVectorMachine{attributes}>\n<SupportVectors>\n{vectors}</SupportVectors>\n"
        f'<Coefficients absoluteValue="{intercept}">\n{terms}</Coefficients>\n</SupportVectorMachine>\n'
    )


def machines_of(svc):
    # scikit-learn negates LIBSVM's numbers where there are two classes.
    sign = -1 if len(svc.classes_) == 2 else 1
    owners = np.repeat(np.arange(len(svc.classes_)), svc.n_support_)
    for (i, j), intercept in zip(combinations(range(len(svc.classes_)), 2), svc.intercept_, strict=True):
        coefficients = np.r_[svc.dual_coef_[j - 1, owners == i], svc.dual_coef_[i, owners == j]]
        pair = f' targetCategory="{svc.classes_[j]}" alternateTargetCategory="{svc.classes_[i]}"'
        yield machine(pair, svc.support_[np.isin(owners, (i, j))], sign * coefficients, sign * intercept)


def pmml_text(svm, kernel):
    if isinstance(svm, SVC):
        values = "".join(f'<Value value="{name}"/>' for name in svm.classes_)
        target = f'optype="categorical" dataType="string">{values}</DataField>'
        task = '"classification" classificationMethod="OneAgainstOne"'
        machines = "".join(machines_of(svm))
    else:
        target, task = 'optype="continuous" dataType="double"/>', '"regression"'
        machines = machine("", svm.support_, svm.dual_coef_[0], svm.intercept_[0])
    fields = "".join(f'<FieldRef field="x{j + 1}"/>' for j in range(svm.n_features_in_))
    # In the order of their ids, which is not that of the machines.
    vectors = "".join(
        f'<VectorInstance id="{id}">\n<Array type="real">{numbers(vector)}</Array>\n</VectorInstance>\n'
        for id, vector in sorted(zip(svm.support_, svm.support_vectors_.tolist(), strict=True))
    )
    return (
        f'<PMML version="4.4">\n<Header></Header>\n<DataDictionary><DataField name="y" {target}</DataDictionary>\n'
        f"<SupportVectorMachineModel functionName={task}>\n"
        f'<MiningSchema><MiningField name="y" usageType="target"/></MiningSchema>\n{kernel}\n'
        f"<VectorDictionary>\n<VectorFields>{fields}</VectorFields>\n{vectors}</VectorDictionary>\n"
        f"{machines}</SupportVectorMachineModel>\n</PMML>\n"
    ).encode()


def test_the_sample_predicts_as_the_model_that_it_was_written_from():
    data = ovoparse.load_data(EXAMPLES / "flowers.svm")
    X = data.X.toarray()
    svc = SVC(gamma=0.25, C=10).fit(X, data.y)
    rows = np.random.default_rng(0).uniform(0, 4, size=(200, 4))
    assert faults(SAMPLE, grammar=GRAMMAR) == []
    labels = ovoparse.load_model(SAMPLE.encode(), grammar=GRAMMAR).predict(rows)
    assert labels.astype(float).tolist() == svc.predict(rows).tolist()


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("kernel", KERNELS)
def test_classifiers_agree_with_scikit_learn(kernel, classes):
    X, y = blobs(classes, classes)
    svc = SVC(**KERNELS[kernel]).fit(X, np.array(["red oak", "ash", "yew", "elm"])[y])
    text = pmml_text(svc, kernel)
    assert faults(text, grammar=GRAMMAR) == []
    assert ovoparse.load_model(text, grammar=GRAMMAR).predict(X).tolist() == svc.predict(X).tolist()


@pytest.mark.parametrize("kernel", KERNELS)
def test_regression_agrees_with_scikit_learn(kernel):
    X, _ = blobs(0)
    svr = SVR(**KERNELS[kernel]).fit(X, X.sum(axis=1))
    model = ovoparse.load_model(pmml_text(svr, kernel), grammar=GRAMMAR)
    np.testing.assert_allclose(model.predict(X), svr.predict(X), atol=1e-9)


@pytest.mark.parametrize("element", ["LocalTransformations", "Output", "Targets"])
def test_transformations_are_refused(element):
    text = SAMPLE.replace("</MiningSchema>", f"</MiningSchema><{element}></{element}>")
    assert only(text, grammar=GRAMMAR).code == "unsupported"


def test_sparse_vectors_are_refused():
    sparse = '<REAL-SparseArray n="4"><Indices>2</Indices><REAL-Entries>1.5</REAL-Entries></REAL-SparseArray>'
    found = only(re.sub("<Array.*</Array>", sparse, SAMPLE, count=1), grammar=GRAMMAR)
    assert (found.code, "sparse vectors" in found.message) == ("unsupported", True)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"OneAgainstOne"', '"OneAgainstAll"'),
        ('"OneAgainstOne"', '"OneAgainstOne" threshold="0.5"'),
        ('"OneAgainstOne"', '"OneAgainstOne" maxWins="true"'),
        ('<MiningField name="x1"', '<MiningField name="x1" outliers="asExtremeValues" highValue="1"'),
        ('vectorId="', 'vectorId="99'),
    ],
)
def test_nothing_else_that_bears_on_a_prediction_is_skipped(old, new):
    with pytest.raises(ovoparse.InvalidFile):
        ovoparse.load_model(SAMPLE.replace(old, new, 1).encode(), grammar=GRAMMAR)
