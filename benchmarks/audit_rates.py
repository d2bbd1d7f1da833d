"""Prints the audits' false alarms and detection rates.

python -m benchmarks.audit_rates edits [MODELS [FIRST_SEED]]
python -m benchmarks.audit_rates wrecks [MODELS [FIRST_SEED [blobs|large|iris|wine|cancer|digits]]]
"""

import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np

import ovoparse
from tests.audit.trained import ODDITIES, names_the_edit, tampered, trained
from tests.audit.wrecks import WRECKS, measure_wrecks

KINDS = ("coefficient", "intercept", "gamma", "vector")
ROUGH = ("loose", "early stop")


def edits(count=500, first=0):
    """One number is edited."""
    alarms, tried, warned, named = [], Counter(), Counter(), Counter()
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(first, first + count):
            text = trained(seed, Path(folder))
            for deep in (False, True):
                alarms += [(seed, str(found)) for found in ovoparse.check(text.encode(), deep=deep)]
            for what in KINDS:
                if edit := tampered(text, what, np.random.default_rng(seed)):
                    found = ovoparse.check(edit[0].encode(), deep=what == "vector")
                    key = what, ODDITIES[seed % len(ODDITIES)] in ROUGH
                    tried[key] += 1
                    warned[key] += bool(found)
                    named[key] += any(names_the_edit(one, what, *edit) for one in found)
    print(f"False alarms on {count} sound models, with and without --deep: {len(alarms)}", *alarms, sep="\n")
    print("\n| Edit | Training | Edits | Warned | The very number named |\n|---|---|--:|--:|--:|")
    for key in ((what, rough) for rough in (False, True) for what in KINDS):
        shares = " | ".join(f"{counts[key] / tried[key]:.0%}" for counts in (warned, named))
        print(f"| {key[0]} | {'loose or stopped early' if key[1] else 'converged'} | {tried[key]} | {shares} |")


def wrecks(count=200, first=0, source="blobs"):
    """Many numbers are moved, so that at least 5% of the predictions change."""
    rates = measure_wrecks(range(first, first + count), source)
    print(f"False alarms on {rates.models} converged models: {len(rates.alarms)}", *rates.alarms, sep="\n")
    print("\n| Wreck | Models | Reported |\n|---|--:|--:|")
    missed = Counter(name for _, name in rates.missed)
    for name in WRECKS:
        print(f"| {name} | {rates.tried[name]} | {rates.tried[name] - missed[name]} |")
    print(f"| all | {rates.tried.total()} | {rates.tried.total() - missed.total()} ({rates.reported:.1%}) |")
    print("\nMissed, by seed:", *rates.missed)


if __name__ == "__main__":
    measurement, *arguments = sys.argv[1:] or ["edits"]
    {"edits": edits, "wrecks": wrecks}[measurement](*map(int, arguments[:2]), *arguments[2:])
