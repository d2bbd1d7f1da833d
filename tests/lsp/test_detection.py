"""The editor's file is told as the command's is."""

from ovoparse.lsp.revision import Revision
from ovoparse.lsp.settings import Settings
from ovoparse.lsp.text import Text


def analysis_of(uri, text):
    return Revision(uri, 1, Text.of(text, "utf-16"), Settings()).answer(lambda analysis: analysis, str)


def test_the_files_name_is_evidence():
    rows = b"1 1:0.5\n-1 2:1\n"
    assert analysis_of("file:///my%20data.svm", rows).diagnostics == []
    assert [found.code for found in analysis_of("file:///my%20data.model", rows).diagnostics] == ["wrong-kind"]


def test_a_doubtful_file_has_no_safe_fix():
    rows = b"1 22:15 16:30\n2 14:30 19:15\n"
    assert analysis_of("file:///a.svm", rows).all_repairs
    assert not analysis_of("file:///a.txt", rows).has_safe_fixes
