"""Fixtures that choose the path on which runs are read."""

import os
import tempfile

import pytest
from hypothesis import settings

from ovoparse.syntax.bulk import chunking

# The tests, and the commands that they start, leave the developer's own cache alone.
_CACHE = tempfile.TemporaryDirectory()
os.environ["OVOPARSE_CACHE"] = _CACHE.name

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def choose_way(patch, fast, chunk=None):
    """Reads every run on the bulk path if `fast`, in chunks of `chunk` bytes, and else on the token path."""
    patch.setattr(chunking, "takes_bulk_path", lambda _size: fast)
    if chunk:
        patch.setattr(chunking, "CHUNK", chunk)
        patch.setattr(chunking, "FIRST_CHUNK", chunk)


def forbid_token_path(patch):
    """Makes a test fail if any row or free number of a run is left to the token path."""
    patch.setattr("ovoparse.syntax.bulk.rows.run._Reading._read_line", None)
    patch.setattr("ovoparse.syntax.bulk.numbers.items.ItemReader.read", None)


@pytest.fixture(params=["token_path", "bulk_path"])
def either_way(request, monkeypatch):
    """Runs a test on the token path, and again on the bulk path in small chunks."""
    choose_way(monkeypatch, fast=request.param == "bulk_path", chunk=64)
