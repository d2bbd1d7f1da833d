"""A kernel is added by writing one class and its rule in a grammar."""

import subprocess
import sys
from pathlib import Path

import pytest

from ovoparse.formats.rules import KERNELS
from ovoparse.model.kernels import Rbf

ROOT = Path(__file__).parents[2]


def test_one_class_is_enough_for_every_feature():
    # The class must be there before the vocabulary is made, as it would be in the package.
    arguments = ["-q", "-p", "no:cacheprovider", "tests/model/cauchy_cases.py"]
    program = f"import sys, pytest, tests.model.cauchy; sys.exit(pytest.main({arguments}))"
    run = subprocess.run([sys.executable, "-c", program], cwd=ROOT, capture_output=True, encoding="utf-8", check=False)
    assert run.returncode == 0, run.stdout + run.stderr


def test_a_rule_that_comes_after_the_vocabulary_is_refused():
    assert "late" not in KERNELS
    with pytest.raises(TypeError, match="too late"):
        type("Late", (Rbf,), {"kind": "late", "rule": "late"})


def test_two_kernels_cannot_share_a_kind():
    with pytest.raises(TypeError, match="already"):
        type("Twin", (Rbf,), {"kind": "rbf"})
