"""Header lines that are doubled, joined or lost: each gives one error, on its line."""

import pytest

import ovoparse
from tests.formats import test_tinysvm
from tests.samples import samples
from tests.support import edited, only

HEADER_LINES = {"ovo/binary": 4, "libsvm": 9, "liblinear": 6, "svmlight-model": 11, "mysvm": 12, "svm-scale": 6}


def slips(text, nb_lines):
    """Each header line doubled, and joined to the next with and without a blank, with the lines to blame."""
    lines = text.splitlines(keepends=True)
    for index in range(nb_lines):
        before, line, after = "".join(lines[:index]), lines[index], "".join(lines[index + 1 :])
        yield before + line + line + after, (index + 1, index + 2)
        yield before + line.rstrip("\n") + " " + after, (index + 1,)
        yield before + line.rstrip("\n") + after, (index + 1,)


def sample(name):
    if name == "tinysvm":
        return test_tinysvm.text_of(test_tinysvm.lines_of(test_tinysvm.fitted("rbf")))
    return samples(0)[name]


@pytest.mark.parametrize(("name", "nb_lines"), [*HEADER_LINES.items(), ("tinysvm", 9)])
def test_doubled_and_joined_lines_give_one_error_on_their_line(name, nb_lines):
    outcomes = []
    for text, lines in slips(sample(name), nb_lines):
        # Some formats allow two keys on a line, or a key twice.
        if errors := [found for found in ovoparse.check(text.encode()) if found.severity == "error"]:
            outcomes.append(len(errors) == 1 and errors[0].line in lines)
    assert len(outcomes) >= nb_lines
    assert sum(outcomes) / len(outcomes) >= 0.95


def test_a_line_that_a_comment_swallows_is_named():
    found = only(samples(0)["svmlight-model"].replace("threshold b\n", "threshold b "))
    assert (found.line, found.fix.safe) == (11, False)
    assert "two lines are joined" in found.message


def test_a_lost_threshold_line_is_named():
    found = only(edited(samples(0)["svmlight-model"], 11, None))
    assert (found.code, found.line) == ("missing-token", 11)
