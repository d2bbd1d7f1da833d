"""Data a window at a time gives what the whole file gives, in bounded memory."""

import gzip
import subprocess
import sys
from itertools import pairwise

import numpy as np
import pytest
from scipy.sparse import csr_matrix

import ovoparse
from ovoparse import api
from ovoparse.diagnostics import Report
from ovoparse.formats.base import FileKind
from ovoparse.model.dataset import concatenate
from ovoparse.system import input
from tests.samples import ruin, samples
from tests.support import as_bytes, edited, fitted, ovo_text, run, svmlight_text

DATA = ["svmlight", "svmlight/ranking", "svmlight/labels", "saver-data", "csv"]
ROWS = "".join(f"{row} 1:1 {row + 1}:2\n" for row in range(1, 101))


@pytest.fixture
def small_windows(monkeypatch):
    monkeypatch.setattr(input, "WINDOW", 150)


def content(data):
    return csr_matrix(data.X).toarray().tolist(), data.y.tolist(), data.comments


@pytest.mark.usefixtures("small_windows", "either_way")
@pytest.mark.parametrize("name", DATA)
def test_windows_and_byte_ranges_give_every_row_once(name):
    text = samples(0)[name].encode()
    whole = content(ovoparse.load_data(text))
    batches = list(ovoparse.iter_data(gzip.compress(text), batch_size=3))
    assert max(map(len, batches)) == 3
    assert content(concatenate(batches)) == whole
    for step in (1, 37, text.index(b"\n") + 1):
        ranges = pairwise(range(0, len(text) + step, step))
        assert content(concatenate([b for part in ranges for b in ovoparse.iter_data(text, byte_range=part)])) == whole


@pytest.mark.parametrize("name", ["svmlight", "svmlight/ranking", "saver-data"])
def test_windows_find_the_faults_of_the_whole(name, monkeypatch):
    monkeypatch.setattr(input, "WINDOW", 150)
    options = {"format": name.split("/")[0]}
    for seed in range(40):
        opening, rest = samples(0)[name].split("\n", 1)
        text, whole = as_bytes(f"{opening}\n{ruin(rest, np.random.default_rng(seed))}"), Report()
        try:
            api.read_files([text], api.request_for(FileKind.ANY, options), whole)
        except ovoparse.InvalidFile:
            continue
        assert ovoparse.check(text, **options) == whole.diagnostics()


@pytest.mark.usefixtures("small_windows")
@pytest.mark.parametrize("byte_range", [None, (500, 10**6)])
def test_rows_come_before_their_error_which_counts_from_the_start_of_the_file(byte_range):
    targets, text = [], edited(ROWS, 90, "90 1:x").encode()
    with pytest.raises(ovoparse.InvalidFile, match=":90:6: "):
        targets.extend(y for batch in ovoparse.iter_data(text, byte_range=byte_range) for y in batch.y)
    assert targets[-40:] == list(range(50, 90))


@pytest.mark.usefixtures("small_windows")
def test_a_late_error_leaves_no_output(tmp_path):
    (tmp_path / "model").write_text(samples(0)["libsvm"])
    (tmp_path / "out").write_text("as before")
    result = run("predict", tmp_path / "model", "-", "-o", tmp_path / "out", stdin=ROWS + "1 1:x\n")
    assert (result.exit_code, ":101:5" in result.stderr) == (1, True)
    assert ((tmp_path / "out").read_text(), len(list(tmp_path.iterdir()))) == ("as before", 2)


def test_a_job_splits_over_dask(tmp_path):
    from distributed import Client

    svc, X, y = fitted(rows=300)
    (path := tmp_path / "data").write_text(svmlight_text(X, y))

    def labels(part, model):
        return [y for batch in ovoparse.iter_data(path, byte_range=part, model=model) for y in model.predict(batch)]

    parts = list(pairwise(range(0, path.stat().st_size + 2000, 2000)))
    with Client(n_workers=2, threads_per_worker=1, dashboard_address=None, host="127.0.0.1") as client:
        found = client.gather(client.map(labels, parts, model=ovoparse.load_model(ovo_text(svc))))
    assert np.concatenate(found).tolist() == svc.predict(X).tolist()


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak from /proc")
def test_memory_does_not_grow_with_a_pipe():
    code = "import ovoparse; assert ovoparse.check('-') == []; print(open('/proc/self/status').read())"

    def peak(megabytes):
        with subprocess.Popen([sys.executable, "-c", code], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
            block = (ROWS * (1_000_000 // len(ROWS))).encode()
            for _ in range(megabytes):
                process.stdin.write(block)
            return int(process.communicate()[0].split(b"VmHWM:")[1].split()[0]) // 1000

    assert peak(200) < peak(50) + 60
