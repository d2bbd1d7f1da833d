"""The command as a whole process: start-up, the main job, and peak memory."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from subprocess import DEVNULL, PIPE

import numpy as np
import pytest

import ovoparse
from benchmarks import inputs
from benchmarks.inputs import MB
from tests.samples import samples
from tests.support import svmlight_text

OVOPARSE = Path(sys.executable).with_name("ovoparse")


def call(*command):
    return subprocess.run(command, check=True, capture_output=True).stdout


@pytest.mark.parametrize("format", ["ovo", "svmlight", "libsvm", "svmlight-model", "mysvm"])
def test_start_up(race, saved, format):
    path = saved(samples(0)[format].encode())
    peers = {"`import numpy, lark`": (lambda: call(sys.executable, "-c", "import numpy, lark"), 0.5)}
    race(f"`ovoparse check`, a small {format} file", lambda: call(OVOPARSE, "check", path), peers, 15)


@pytest.mark.skipif(not shutil.which("svm-predict"), reason="needs LIBSVM's tools")
def test_predict(race, saved):
    X, y = inputs.images(2000)
    model, data = saved(inputs.libsvm(3000)), saved(inputs.repeated([svmlight_text(X.round(6), y)], 30 * MB))
    peers = {"`svm-predict`": (lambda: call("svm-predict", data, model, f"{data}.out"), 10)}
    work = "`ovoparse predict`, RBF, 3,000 vectors, 30 MB of data"
    assert race(work, lambda: call(OVOPARSE, "predict", model, data), peers) == Path(f"{data}.out").read_bytes()


def peak(*command, block=b"", times=0):
    """Resident megabytes, measured from a small parent, because a child starts at its parent's peak."""
    watch = "import resource as r, subprocess as s, sys; s.run(sys.argv[1:], check=True, stdout=s.DEVNULL); "
    watch += "print(r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss)"
    with subprocess.Popen([sys.executable, "-c", watch, *command], stdin=PIPE, stdout=PIPE, stderr=DEVNULL) as process:
        for _ in range(times):
            process.stdin.write(block)
        return int(process.communicate()[0]) * (1 if sys.platform == "darwin" else 1024) / MB


@pytest.mark.parametrize("shape", ["tf-idf", "very short rows"])
@pytest.mark.parametrize("command", ["check -", "predict MODEL -", "convert - OUT --to mysvm"])
def test_streaming_memory(weigh, saved, command, shape):
    files = {"MODEL": saved(samples(0)["libsvm"].encode()), "OUT": saved(b"")}
    words = [files.get(word, word) for word in command.split()]
    found = peak(OVOPARSE, *words, block=inputs.svmlight(shape, 4 * MB), times=100)
    weigh(f"`ovoparse {words[0]}`, 400 MB from a pipe, {shape}", found, 500)


def test_model_memory(weigh, saved):
    model = ovoparse.load_model(path := saved(inputs.ovo()))
    small = saved(inputs.ovo(100))
    loaded, idle = (peak(sys.executable, "-c", f"import ovoparse; ovoparse.load_model({p!r})") for p in (path, small))
    limit = os.path.getsize(path) + 2 * (model.vectors.nbytes + model.coefficients.nbytes)
    weigh("`load_model`, OVO, 40 MB, beyond that of a small model", loaded - idle, limit / MB)


@pytest.mark.parametrize("work", ["load_data", "check", "load_model", "predict"])
def test_ten_times_the_input(race, saved, work):
    if work == "predict":
        X, model = inputs.images(2000)[0], ovoparse.load_model(inputs.ovo(2000))
        run, small, large = model.predict, X, np.tile(X, (10, 1))
    elif work == "load_model":
        head = b"solver_type L2R_LR\nnr_class 2\nlabel 1 2\nnr_feature %d\nbias -1\nw\n"
        small, large = (saved(head % count + b"0.0123456789012345 \n" * count) for count in (2 * MB, 20 * MB))
        run = ovoparse.load_model
    else:
        run, small, large = getattr(ovoparse, work), *(saved(inputs.svmlight("tf-idf", n * MB)) for n in (40, 400))
    size = "20,000 rows" if work == "predict" else "400 MB"
    race(f"`{work}`, {size}", lambda: run(large), {"a tenth of it": (lambda: run(small), 1 / 12)}, 3)
