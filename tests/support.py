"""What many tests need: trained models as text, written without ovoparse, and short ways to look at a result."""

import ctypes

import numpy as np
from click.testing import CliRunner
from sklearn.svm import SVC

import ovoparse
from ovoparse.cli import main


def run(*arguments, stdin=None):
    """The command, in this process. A traceback is a failure."""
    return CliRunner().invoke(main, list(map(str, arguments)), input=stdin, catch_exceptions=False)


def as_bytes(text):
    return text.encode("utf-8", "surrogateescape") if isinstance(text, str) else text


def faults(text, **options):
    """Each diagnostic as (code, line, column)."""
    return [(found.code, found.line, found.column) for found in ovoparse.check(as_bytes(text), **options)]


def only(text, **options):
    """The one diagnostic that a text must have."""
    found = ovoparse.check(as_bytes(text), **options)
    assert len(found) == 1, list(map(str, found))
    return found[0]


def blobs(seed, classes=3, rows=60, width=4, spread=1.5):
    rng = np.random.default_rng(seed)
    y = np.arange(rows) % classes
    return (rng.normal(size=(classes, width))[y] * spread + rng.normal(size=(rows, width))).round(4), y


def fitted(seed=0, classes=3, rows=60, width=4, **parameters):
    X, y = blobs(seed, classes, rows, width)
    return SVC(decision_function_shape="ovo", **{"gamma": 0.3, **parameters}).fit(X, y), X, y


def numbers(values, digits=17):
    return " ".join(f"{value:.{digits}g}" if digits < 17 else repr(float(value)) for value in np.ravel(values))


def ovo_text(svc, kernel=None, digits=17):
    """In the layout of SAVer's exporter."""
    kernels = {
        "linear": "linear",
        "rbf": f"rbf {float(svc._gamma)!r}",
        "poly": f"polynomial gamma {float(svc._gamma)!r} {svc.degree}.0 {float(svc.coef0)!r}",
    }
    classes = [f"{name} {size}" for name, size in zip(svc.classes_, svc.n_support_, strict=True)]
    lines = [f"ovo {svc.n_features_in_} {len(classes)}", kernel or kernels[svc.kernel]]
    lines += classes[::-1] if len(classes) == 2 else classes
    lines += [numbers(part, digits) for part in (svc.dual_coef_, *svc.support_vectors_, svc.intercept_)]
    return "\n".join(lines) + "\n"


def pairs(row, base=1):
    return " ".join(f"{j + base}:{float(value)!r}" for j, value in enumerate(row) if value)


def svmlight_text(X, y, base=1):
    return "".join(f"{target} {pairs(row, base)}\n" for target, row in zip(y, X, strict=True))


def libsvm_trained(folder, X, y, flags):
    """LIBSVM's own model, and the text that it saves for it."""
    from libsvm import svmutil

    path = str(folder / "trained.model")
    svmutil.svm_save_model(path, svmutil.svm_train(list(map(float, y)), X.tolist(), f"-q {flags}"))
    return svmutil.svm_load_model(path), (folder / "trained.model").read_text()


def libsvm_answers(model, X, probability=False):
    """Labels, and decision values or probabilities. `svmutil.svm_predict` overruns its buffer on nu-SVC models."""
    from libsvm import svm

    classes = model.get_nr_class()
    wants_values = not probability or model.get_svm_type() >= 3
    width = max(1, classes * (classes - 1) // 2) if wants_values else classes
    predict = svm.libsvm.svm_predict_values if wants_values else svm.libsvm.svm_predict_probability
    labels, values = [], []
    for row in X.tolist():
        out = (ctypes.c_double * width)()
        labels.append(predict(model, svm.gen_svm_nodearray(row, isKernel=model.param.kernel_type == 4)[0], out))
        values.append(out[:])
    return labels, values


def edited(text, line, change):
    """The text with one line, counted from 1, put through `change`. None deletes it."""
    lines = text.split("\n")
    new = change(lines[line - 1]) if callable(change) else change
    lines[line - 1 : line] = [] if new is None else [new]
    return "\n".join(lines)


def with_token(text, line, place, change):
    """The text with one word of a line put through `change`."""

    def swap(old):
        words = old.split()
        words[place] = change(words[place]) if callable(change) else change
        return " ".join(filter(None, words))

    return edited(text, line, swap)
