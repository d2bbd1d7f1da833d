"""Tells what a file is from its first lines and its name. A format is claimed on evidence, and none is a fallback.

nomination   which formats are worth a try, by keywords and signatures; that saves loading every grammar
evidence     how many of the lines a nominated format's grammar reads
identity     the verdict: a format, or else what the file seems to be
certainty    whether the verdict is sure enough to repair the file
folders      whether it is sure enough to pick the file out from among others
sparse_rows  SVMlight data, which has no header to be known by
tabular      tables, which have no grammar either
strangers    the files of other programs
"""

from ovoparse.formats.detection.certainty import is_certain
from ovoparse.formats.detection.folders import is_unmistakable, is_unmistakably
from ovoparse.formats.detection.identity import detect, identify

__all__ = ["detect", "identify", "is_certain", "is_unmistakable", "is_unmistakably"]
