"""Builds a user's grammar, and says where in it each fault is."""

from ovoparse.diagnostics import Report
from ovoparse.formats.lint.compiling import compile_grammar
from ovoparse.formats.lint.conflicts import warn_of_shift_reduce
from ovoparse.formats.lint.failures import report_failure
from ovoparse.formats.lint.files import check_files
from ovoparse.formats.lint.meaning import check_meaning, check_names
from ovoparse.formats.lint.overrides import check_overrides
from ovoparse.formats.lint.text import GrammarText
from ovoparse.syntax.compiled import Grammar
from ovoparse.syntax.grammar.loading import BUILD_ERRORS


def check_grammar(
    text: GrammarText, *, conflicts: bool = False, has_code: bool = False
) -> tuple[Grammar | None, Report]:
    """The grammar, if it can be built, and its faults.

    With `conflicts`, the report also has those that Lark settles by itself, which takes a second analysis. A grammar
    that `has_code` with it may lack parts, or use them otherwise, since its transformer has the last word.
    """
    report = Report()
    check_files(text, report)
    if report.errors:
        return None, report
    try:
        grammar = compile_grammar(text.path, has_code=has_code)
    except BUILD_ERRORS as error:
        report_failure(text, error, report)
        return None, report
    check_overrides(text, report)
    _check_vocabulary(text, grammar, report, has_code=has_code)
    if conflicts:
        warn_of_shift_reduce(text, grammar, report)
    return grammar, report


def _check_vocabulary(text: GrammarText, grammar: Grammar, report: Report, *, has_code: bool) -> None:
    # A dialect of mySVM gets that format's transformer, which has a vocabulary of its own.
    if "mysvm_file" in grammar.written.names:
        return
    if has_code:
        check_names(text, grammar.written, report)
    else:
        check_meaning(text, grammar, report)
