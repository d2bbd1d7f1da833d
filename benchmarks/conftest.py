"""Times ovoparse and its peers side by side, and prints the table of ratios."""

import gc
import shutil
import time
from dataclasses import dataclass

import pytest

_ROWS, _PEAKS = [], []


@dataclass
class Row:
    work: str
    ours: float
    peer: str
    theirs: float
    target: float | None


def _seconds(work):
    gc.collect()
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


@pytest.fixture
def race(benchmark):
    """`race(work, ours, {peer: (function, target)})`: the target is the least speed-up over that peer.

    Ours and the peers take turns, so that a busy moment hits both, and the best time of each counts. A peer
    that needs over two seconds runs once. A missed target is shown, and fails nothing.
    """

    def run(work, ours, peers, rounds=5):
        times = {name: [] for name in peers}

        def run_peers():
            for name, (theirs, _) in peers.items():
                if not times[name] or times[name][0] < 2:
                    times[name].append(_seconds(theirs))
            gc.collect()

        ours()
        result = benchmark.pedantic(ours, setup=run_peers, rounds=rounds)
        best = benchmark.stats.stats.min
        _ROWS.extend(Row(work, best, name, min(times[name]), target) for name, (_, target) in peers.items())
        return result

    return run


@pytest.fixture
def weigh():
    """`weigh(work, megabytes, limit)` adds a row to the table of peak memory."""
    return lambda *row: _PEAKS.append(row)


@pytest.fixture
def saved(tmp_path):
    """`saved(data)` gives the path of a new file, which is deleted afterwards."""

    def save(data, suffix=""):
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}{suffix}"
        path.write_bytes(data)
        return str(path)

    yield save
    shutil.rmtree(tmp_path)


def _time(seconds):
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1e3:.3g} ms"


def pytest_terminal_summary(terminalreporter):
    write = terminalreporter.write_line
    write("")
    write("| Work | ovoparse | Against | Its time | Speed-up | Target |")
    write("|---|--:|---|--:|--:|--:|")
    for row in _ROWS:
        ratio = row.theirs / row.ours
        target = "" if row.target is None else f"{row.target:.2g}×" + " missed" * (ratio < row.target)
        write(f"| {row.work} | {_time(row.ours)} | {row.peer} | {_time(row.theirs)} | {ratio:.3g}× | {target} |")
    write("\n| Work | Peak memory | Limit |\n|---|--:|--:|")
    for work, megabytes, limit in _PEAKS:
        write(f"| {work} | {megabytes:.0f} MB | {limit:.0f} MB{' missed' * (megabytes > limit)} |")
