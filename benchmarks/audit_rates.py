"""Prints the audits' false alarms and detection rates: `python -m benchmarks.audit_rates [MODELS [FIRST_SEED]]`."""

import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np

import ovoparse
from tests.checks.trained import ODDITIES, names_the_edit, tampered, trained

KINDS = ("coefficient", "intercept", "gamma", "vector")
ROUGH = ("loose", "early stop")


def main(count=500, first=0):
    alarms, tried, warned, named = [], Counter(), Counter(), Counter()
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(first, first + count):
            text = trained(seed, Path(folder))
            alarms += [
                (seed, str(found)) for deep in (False, True) for found in ovoparse.check(text.encode(), deep=deep)
            ]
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


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
