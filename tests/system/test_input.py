"""Sources of every kind, and the limits on them."""

import bz2
import gzip
import io
import lzma
import resource
import subprocess
import sys
import zipfile

import numpy as np
import pytest

import ovoparse
from ovoparse.system import input
from ovoparse.system.threads import ordered_map, thread_count
from tests.samples import samples
from tests.support import faults

TEXT = samples(0)["libsvm"].encode()


def zipped(*members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for number, member in enumerate(members):
            archive.writestr(f"folder/{number}", member)
    return file.getvalue()


PACKERS = [gzip.compress, bz2.compress, lzma.compress, zipped]


@pytest.mark.parametrize("pack", [bytes, *PACKERS])
def test_every_source_gives_the_same_model(tmp_path, pack):
    (path := tmp_path / "model").write_bytes(pack(TEXT))
    expected = ovoparse.load_model(TEXT.decode()).coefficients
    with path.open("rb") as file, subprocess.Popen(["cat", path], stdout=subprocess.PIPE) as pipe:
        for source in (path, str(path), pack(TEXT), file, pipe.stdout, io.StringIO(TEXT.decode())):
            assert np.array_equal(ovoparse.load_model(source).coefficients, expected)
        assert not file.closed


def test_a_large_file_is_read_from_where_its_stream_stands(tmp_path, monkeypatch):
    monkeypatch.setattr(input, "WINDOW", 100)
    (path := tmp_path / "model").write_bytes(b"not this\n" + TEXT)
    with path.open("rb") as file:
        file.readline()
        assert ovoparse.parse(file).span.source.data == TEXT


@pytest.mark.parametrize("pack", PACKERS)
def test_a_damaged_archive_is_one_error(pack):
    packed = pack(TEXT)
    for damaged in (packed[: len(packed) // 2], packed[:-3], packed[:90] + bytes(20) + packed[110:]):
        assert faults(damaged) == [("damaged-archive", 1, 1)]


@pytest.mark.parametrize(
    ("data", "code"),
    [
        (b"", "empty-file"),
        (b" \r\n\n", "empty-file"),
        (gzip.compress(b""), "empty-file"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "binary-file"),
        (zipped(TEXT, TEXT), "damaged-archive"),
        (b"Dear reader,\nthis is prose.\n", "unknown-format"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_files_that_hold_nothing_of_ours(data, code):
    assert faults(data) == [(code, 1, 1)]
    with pytest.raises(ovoparse.InvalidFile):
        ovoparse.load_model(data)


def _cap():
    resource.setrlimit(resource.RLIMIT_DATA, (1 << 30,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (20,) * 2)


def _bomb(opening, filling):
    return gzip.compress(opening) + gzip.compress(filling * (1 << 23)) * 600


@pytest.mark.parametrize(
    ("make", "code"),
    [
        (lambda: b"ovo 999999999 999999999\n", "truncated-file"),
        (lambda: b"ovo 999999999 2\nlinear\na 999999999\nb 999999999\n1 -1\n", "truncated-file"),
        (lambda: TEXT.replace(b"total_sv ", b"total_sv 99999999999"), "support-vector-count"),
        (lambda: b"solver_type L2R_LR\nnr_class 2\nlabel 1 2\nnr_feature 99999999999\nbias -1\nw\n1\n", "out-of-range"),
        (lambda: b"# 99999999999 99999999999\na,1\n", "example-count"),
        (lambda: b"1 1:" + b"7" * 30_000_000, "token-too-long"),
        (
            lambda: b"@kernel\ntype sum_aggregation\nnumber_parts 1\nrange 1 1\n" * 5000 + b"@kernel\ntype dot\n",
            "too-deep",
        ),
        (lambda: _bomb(b"ovo 2 2\nlinear\na 1\nb 1\n", b"0 "), "too-large"),
        (lambda: _bomb(b"1 1:1\n1", b" "), "too-large"),
    ],
)
def test_limits_hold_under_a_cap_on_memory_and_time(tmp_path, make, code):
    (path := tmp_path / "file").write_bytes(make())
    command = [sys.executable, "-m", "ovoparse", "check", "--output-format", "concise", path]
    result = subprocess.run(
        command,
        capture_output=True,
        text=True,
        preexec_fn=_cap,
        env={"OVOPARSE_THREADS": "2", "OPENBLAS_NUM_THREADS": "2"},
    )
    assert (result.returncode, f"[{code}]" in result.stdout) == (1, True), result.stdout + result.stderr


def test_the_number_of_threads_can_be_set(monkeypatch):
    monkeypatch.setattr("os.sched_getaffinity", lambda _: {0, 5, 7}, raising=False)
    monkeypatch.delenv("OVOPARSE_THREADS", raising=False)
    assert thread_count() == 3
    monkeypatch.setenv("OVOPARSE_THREADS", "1")
    monkeypatch.setattr("threading.Thread.start", None)
    assert list(ordered_map(abs, range(0, -9, -1))) == list(range(9))
