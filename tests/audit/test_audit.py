"""Audits are silent on sound models, and name an edited number. benchmarks/audit_rates.py measures how often."""

import numpy as np
import pytest

import ovoparse
from ovoparse.audit import sampling
from tests.audit.trained import names_the_edit, tampered, trained
from tests.samples import samples
from tests.support import faults, fitted, only, ovo_text, with_token


def test_no_false_alarm(tmp_path):
    alarms = {seed: found for seed in range(140) if (found := faults(trained(seed, tmp_path), deep=seed % 3 == 0))}
    assert alarms == {}


@pytest.mark.parametrize(
    ("what", "warned", "named"),
    [("coefficient", 1, 0.9), ("intercept", 0.9, 0.6), ("gamma", 0.85, 0.6), ("vector", 0.75, 0.55)],
)
def test_most_edits_are_named(tmp_path, what, warned, named):
    edits = (
        tampered(trained(seed, tmp_path, "plain"), what, np.random.default_rng(seed))
        for seed in range(12 if what == "vector" else 40)
    )
    found = [(ovoparse.check(edit[0].encode(), deep=what == "vector"), edit) for edit in filter(None, edits)]
    assert np.mean([bool(all_of) for all_of, _ in found]) >= warned
    assert np.mean([any(names_the_edit(one, what, *edit) for one in all_of) for all_of, edit in found]) >= named


@pytest.mark.parametrize(
    ("name", "line", "word"), [("ovo", 6, 0), ("libsvm", 10, 0), ("svmlight-model", 12, 0), ("mysvm", 13, -1)]
)
def test_every_format_is_audited_and_the_old_value_suggested(name, line, word):
    text = samples(0)[name]
    old = float(text.split("\n")[line - 1].split()[word])
    found = only(with_token(text, line, word, repr(old * 3)))
    assert (found.code, found.line, found.severity) == ("suspect-coefficient", line, "warning")
    assert not found.fix.safe
    assert float(found.fix.edits[0].text) == pytest.approx(old)


def test_the_few_vectors_probed_in_a_large_model_show_every_edited_intercept(monkeypatch):
    monkeypatch.setattr("ovoparse.audit.margin_law._PROBE_FROM", 0)
    probed, probe = [], sampling.probe
    monkeypatch.setattr(sampling, "probe", lambda members: probed.append(probe(members)) or probed[-1])
    text = ovo_text(fitted(classes=5, rows=500, width=12, C=30, gamma=0.1)[0])
    assert faults(text) == []
    assert len(set(probed[0].vector)) <= 12
    assert only(with_token(text, 2, 1, "0.11")).code == "suspect-gamma"
    for pair in range(10):
        edit = with_token(text, text.count("\n"), pair, lambda old: repr(float(old) + 0.2))
        assert names_the_edit(only(edit), "intercept", edit, text.count("\n"), pair)
