"""What the Format interface promises to plug-ins, and to grammars that are dialects of a built-in format."""

import re

import pytest

import ovoparse
from ovoparse import Format, FormatTransformer
from ovoparse.formats import registry

PARAMETERS = "@parameters\npattern\nno_scale\nformat xy\n@kernel\ntype dot\n"
TRAINED = "# svm example set\nformat xya\nb 0\n1 1 0.5\n-1 -1 -0.5\n"


def test_the_fields_keep_their_order():
    signature = re.compile(b"spot")
    format = Format("spot", "spot.lark", FormatTransformer, "spots", "data", ("spot",), signature)
    assert (format.description, format.kind, format.keywords) == ("spots", "data", ("spot",))
    assert format.signature is signature


def test_a_kind_may_be_a_plain_string(monkeypatch):
    plugin = Format("pairs", registry.SVMLIGHT.grammar, kind="data")
    monkeypatch.setitem(registry.plugins().formats, "pairs", plugin)
    # Only a format that is known to hold data can be read by byte range.
    (batch,) = ovoparse.iter_data(b"1 1:1\n2 1:2\n", format="pairs", byte_range=(6, 12))
    assert batch.y.tolist() == [2]


@pytest.fixture
def dialect(tmp_path):
    path = tmp_path / "mine.lark"
    path.write_text(registry.format_named("mysvm").grammar.read_text())
    return path


def test_a_dialect_of_mysvm_joins_its_files_and_passes_on_its_row_format(dialect):
    model = ovoparse.load_model(PARAMETERS, TRAINED, grammar=dialect)
    data = ovoparse.load_data("3 1\n-2 -1\n", model=model)
    assert (model.format, data.X.tolist(), data.y.tolist()) == ("mine", [[3], [-2]], [1, -1])


def test_a_dialect_of_mysvm_gets_its_checks(dialect):
    (fault,) = ovoparse.check("@parameters\nnu 2\n", grammar=dialect)
    assert (fault.code, fault.line) == ("out-of-range", 2)
