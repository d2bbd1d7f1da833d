"""The interface between the pipeline and a format: all that the one needs to know of the other."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum, auto
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, Protocol

from ovoparse.ast import Document
from ovoparse.ast.vocabulary import Convention, Role
from ovoparse.checks.options import Options
from ovoparse.diagnostics import Code, Report, Source
from ovoparse.formats import grammar_cache
from ovoparse.formats.grammar_reader import GrammarReader
from ovoparse.formats.transformer import FormatTransformer, has_meaning
from ovoparse.model import Model
from ovoparse.syntax.compiled import Grammar
from ovoparse.syntax.parser.actions import RunSelector, every_run
from ovoparse.syntax.parser.parser import Parser
from ovoparse.system.input import Input

if TYPE_CHECKING:
    from ovoparse.audit.objective import Objective


class FileKind(StrEnum):
    """What a file holds."""

    MODEL = auto()
    DATA = auto()
    RANGES = auto()
    ANY = auto()
    """Of a format: only a file's content tells. Of a request: whatever the file holds will do."""


class Reader(Protocol):
    """Turns the text of one file into its AST, all at once or a window at a time."""

    def read(self, source: Source, is_last: bool = True) -> Document | None:
        """The document so far, with the rows of this window only. None after an error that leaves nothing."""


@dataclass(frozen=True)
class Format:
    """A file format. A plug-in's entry point is one of these.

    A file is taken for this format if it opens with one of the `keywords`, which for a plug-in default to
    those of its grammar. `signature` is a second sign, found anywhere in the first lines, for a file whose
    first word is damaged.

    The flags and methods describe the usual format, whose files are each complete and are read by its grammar.
    CSV and mySVM override them, in `formats/csv/__init__.py` and `formats/mysvm/format.py`.
    """

    name: str
    grammar: str | os.PathLike[str] | None
    transformer: type[FormatTransformer] = FormatTransformer
    description: str = ""
    kind: FileKind = FileKind.MODEL
    keywords: tuple[str, ...] = ()
    signature: re.Pattern[bytes] | None = None

    has_own_tool: ClassVar[bool] = True
    """Whether some program defines the format, so that what it would misread is worth a warning."""
    may_list_labels: ClassVar[bool] = True
    """Whether a row may have a list of labels in place of one target."""
    comes_in_sets: ClassVar[bool] = False
    """Whether several files make one document, so that the later ones are read in the light of the first."""
    model_holds_examples: ClassVar[bool] = False
    """Whether a model's vectors are its whole training set, so that its file serves as data too."""
    telltale_line: ClassVar[re.Pattern[bytes] | None] = None
    """A line that no other program writes, where `signature` also matches lines that could be anybody's."""
    dialect_rule: ClassVar[str | None] = None
    """A user's grammar that has this rule is a dialect of the format, and gets its transformer and its methods."""

    # ---- From text to a Document

    def reader(
        self,
        options: Options,
        report: Report,
        *,
        earlier: Sequence[Document] = (),
        use_line_breaks: bool = False,
        streamed: Input | None = None,
    ) -> Reader:
        """A reader for one file. `earlier` are the files before it in its set.

        `use_line_breaks` is as for `Parser`.
        `streamed` is the file itself if it is to be read in windows, for a reader that must look ahead.
        """
        parser = self.parser(report, earlier=earlier, use_line_breaks=use_line_breaks)
        return GrammarReader(self.name, parser, self.transformer, earlier, report)

    def parser(self, report: Report, *, earlier: Sequence[Document] = (), use_line_breaks: bool = False) -> Parser:
        grammar = self.compiled_grammar()
        # A transformer of the format's own may have a method for any rule or token, so it gets them all.
        meaning = partial(has_meaning, grammar) if self.transformer is FormatTransformer else None
        return Parser(grammar, report, self.run_selector(earlier), use_line_breaks, has_meaning=meaning)

    def compiled_grammar(self) -> Grammar:
        """Raises `InvalidFile`, with places in the grammar, if it is faulty."""
        if self.grammar is None:
            raise ValueError(f"the {self.name} format has no grammar")
        return grammar_cache.compiled(Path(self.grammar), has_code=self.transformer is not FormatTransformer)

    @classmethod
    def run_selector(cls, earlier: Sequence[Document]) -> RunSelector:
        """How the parser chooses among runs, where a header can change the syntax of the rows below it."""
        return every_run

    def ignores_line_breaks(self) -> bool:
        """Whether a line break means no more than a blank does."""
        return self.compiled_grammar().lexer.skips_newlines

    def has_rows(self) -> bool:
        """Whether the format has records that are lines."""
        return bool(self._row_rules())

    # ---- Files that belong together

    def join(self, documents: Sequence[Document], report: Report) -> Document:
        """The one document that the files of a set make. The first of them has this format."""
        first, *others = documents
        for other in others:
            message = f"a {first.format} file is complete in itself, so this one has no place"
            report.add(Code.WRONG_KIND, other.span, message)
        return first

    def claims_companion(self, head: bytes, detected: str | None, earlier: Sequence[Document]) -> bool:
        """Whether a file that is given beside files of this format has it too.

        `detected` names the format that the file seems to have when it is taken alone, if any.
        """
        return False

    def defaults_for_data(self, model: Model) -> Document | None:
        """What a model says about how the data for it is written, as a document to be read before that data."""
        return None

    # ---- Checks of the format's own

    def check(self, document: Document, report: Report) -> None:
        """Check what only this format has. The shared checker does the rest."""

    def check_complete(self, document: Document, model: Model, report: Report) -> None:
        """Report what a sound model still lacks for evaluation. `check` is silent on that, since it takes any part."""

    def missing_model_help(self, document: Document) -> str | None:
        """Advice for a user who wanted a model and gave a document that has none."""
        return None

    def lacks_kernel(self, document: Document) -> bool:
        """Whether the model's kernel may stand in a file that was not given."""
        return False

    def objective(self, parameters: Mapping[str, object]) -> "Objective":
        """What training optimised, by a model's parameters. That decides which laws the audits can hold it to."""
        from ovoparse.audit.objective import Objective

        return Objective()

    def holds_model(self, head: bytes) -> bool:
        """Whether a file that starts so has a model or a part of one, which an output must not replace."""
        return self.kind == FileKind.MODEL

    # ---- Reading in windows

    def can_stream(self, file: Input, earlier: Sequence[Document]) -> bool:
        """Whether the file is nothing but rows of data that can each be read alone, so it need not be held whole."""
        if self.kind != FileKind.DATA:
            return False
        grammar = self.compiled_grammar()
        row_rules = self._row_rules()
        # Where `times` counts the rows, what a line is depends on how many came before it.
        rows_are_counted = any(step.item in row_rules for step in grammar.rewritten.steps.values())
        # One late index 0 renumbers all the rows before it.
        base_is_open = Convention.INDEX_ZERO_ALLOWED in grammar.written.names
        return bool(row_rules) and not rows_are_counted and not base_is_open

    def shows_layout(self, opening: Source) -> bool:
        """Whether these first lines are enough for a reader to start with."""
        if Role.CELL not in self.compiled_grammar().written.names:
            return True
        # Cells mean nothing without the whole header, which ends where the first row starts.
        _, header_end = self.parser(Report()).opening(opening)[-1]
        lexer = self.compiled_grammar().lexer
        position = header_end
        while position < len(opening.data):
            position = lexer.skip(opening.data, position, len(opening.data))
            if opening.data[position : position + 1].strip():
                return True
            position += 1
        return False

    def check_streamable(self, document: Document, report: Report) -> bool:
        """Whether the windows so far bear out `can_stream`, which cannot look ahead in a pipe. If not, report it."""
        return True

    def _row_rules(self) -> set[str]:
        runs = self.compiled_grammar().rewritten.runs.values()
        return {run.name for run in runs if run.is_rows}
