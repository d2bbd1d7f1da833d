"""Data as a table that has every zero: CSV, and SAVer's samples."""

import re
from collections.abc import Iterator

from ovoparse.conversion import sizes
from ovoparse.conversion.data.survey import Survey
from ovoparse.conversion.data.writing import DataFormat, Plan
from ovoparse.conversion.names import NameRule, printable_matching
from ovoparse.conversion.options import TargetTool, WriteOptions
from ovoparse.diagnostics.wording import quote
from ovoparse.formats.writers import tables
from ovoparse.formats.writers.cells import is_formula
from ovoparse.model import Dataset


class _Table(DataFormat):
    def index_base(self, survey: Survey, options: WriteOptions) -> None:
        return None

    def check(self, plan: Plan) -> None:
        survey = plan.survey
        if not plan.width:
            raise ValueError(f"{self.name} cannot hold data without features")
        self._check_examples(survey)
        sizes.check_filling(self, nb_rows=survey.nb_rows, width=plan.width, nb_stored=survey.nb_stored)

    def _check_examples(self, survey: Survey) -> None:
        raise NotImplementedError


class Csv(_Table):
    name = "csv"
    suffixes = (".csv",)
    label_rule = NameRule(
        "a label is printable and has no blank at either end",
        printable_matching(r"\S(?:.*\S)?"),
        is_numeric=False,
    )
    has_headings = True

    def _check_examples(self, survey: Survey) -> None:
        if not survey.nb_rows:
            raise ValueError(f"{self.name} cannot hold data without examples")

    def name_notes(self, survey: Survey) -> list[str]:
        headings = tables.headings(survey.feature_names, len(survey.feature_names), survey.has_targets)
        for name, heading in zip(survey.feature_names, headings, strict=True):
            if name and name != heading:
                return [f"the column name {quote(name)} is replaced, since it would not be read back as a feature's"]
        return []

    def header(self, plan: Plan) -> bytes:
        return tables.csv_header(plan.width, plan.survey.has_targets, plan.survey.feature_names)

    def rows(self, batch: Dataset, plan: Plan, *, is_first: bool) -> Iterator[bytes]:
        return tables.rows(batch, quotes=True)


def _as_saver_label(name: str) -> str | None:
    is_one_word = re.fullmatch(r"[^\s,;:#]+", name) and name.isprintable()
    # SAVer would take the apostrophe that keeps a formula from running for a part of the label.
    if is_one_word and not is_formula(name):
        return name
    return None


class SaverData(_Table):
    name = "saver-data"
    suffixes = (".csv",)
    tools = (TargetTool.SAVER,)
    label_rule = NameRule(
        "a label is one printable word without , ; : or #, and is no spreadsheet formula",
        _as_saver_label,
        is_numeric=False,
    )

    def _check_examples(self, survey: Survey) -> None:
        if survey.nb_rows and not survey.has_targets:
            raise ValueError(f"{self.name} cannot hold examples without labels")

    def header(self, plan: Plan) -> bytes:
        return tables.saver_header(plan.survey.nb_rows, plan.width)

    def rows(self, batch: Dataset, plan: Plan, *, is_first: bool) -> Iterator[bytes]:
        return tables.rows(batch, quotes=False)
