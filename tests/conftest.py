"""Fixtures that choose the way in which runs are read."""

import pytest
from hypothesis import settings

from ovoparse.syntax.bulk import chunking

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def choose_way(patch, fast, chunk=None):
    patch.setattr(chunking, "takes_bulk_path", lambda _size: fast)
    for name in ("CHUNK", "FIRST_CHUNK") if chunk else ():
        patch.setattr(chunking, name, chunk)


@pytest.fixture(params=["lark", "fast"])
def either_way(request, monkeypatch):
    """Runs a test with Lark alone, and again the fast way in small chunks."""
    choose_way(monkeypatch, request.param == "fast", chunk=64)
