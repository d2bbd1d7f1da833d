import subprocess
import sys
from pathlib import Path

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

import ovoparse
from ovoparse.lsp.revision import Revision, Stale
from ovoparse.lsp.settings import Settings
from ovoparse.lsp.text import Text
from tests.lsp.editor import editing, span
from tests.support import edited, run

EXAMPLES = Path(__file__).parents[2] / "examples"
FLOWERS, BROKEN = ((EXAMPLES / name).read_text() for name in ("flowers.ovo", "broken.ovo"))
GRAMMAR = """\
start: "linear-model" nb_ins intercept weight+ intercept_subtracted
nb_ins: INTEGER
intercept: NUMBER
weight: NUMBER
%import ovoparse (NUMBER, INTEGER, WHITE_SPACE, intercept_subtracted)
%ignore WHITE_SPACE
"""


@pytest.fixture(scope="module")
def editor():
    with editing("--stdio") as running:
        yield running


def codes(editor, uri):
    return [found.code for found in editor.diagnostics(uri)]


def test_open_edit_fix_and_hover(editor):
    uri = editor.open(BROKEN)
    short, comma = editor.diagnostics(uri)
    assert [(found.code, found.range.start.line + 1, found.range.start.character + 1) for found in (short, comma)] == [
        (found.code, found.line, found.column) for found in ovoparse.check(BROKEN.encode())
    ]
    assert short.severity == types.DiagnosticSeverity.Error
    assert types.Location(uri, span(0, 4, 0, 5)) in [spot.location for spot in short.related_information]
    fix, _ = editor.actions(uri, span(11, 0, 11, 0))
    assert (fix.title, fix.is_preferred) == ('Write "2.3"', True)
    editor.apply(uri, fix)
    assert codes(editor, uri) == [short.code]
    editor.change(uri, (short.range, " 0.3"))
    assert editor.diagnostics(uri) == []
    found = editor.hover(uri, 8, 13)
    assert found.contents.value == "```text\nfeature 4 of support vector 3 (class iris)\n```"
    assert found.range == span(8, 12, 8, 15)
    assert editor.hover(uri, 99, 0) is None
    assert [part.name for part in editor.symbols(uri)[4].children] == ["class iris", "class lily", "class rose"]
    editor.notify(types.TEXT_DOCUMENT_DID_CLOSE, types.DidCloseTextDocumentParams(types.TextDocumentIdentifier(uri)))
    assert not editor.wait(editor.published[uri].get()).diagnostics
    assert editor.hover(uri, 8, 13) is None


def test_a_suggestion_is_offered_but_not_preferred(editor):
    uri = editor.open(edited(FLOWERS, 1, "ovo 5 3"))
    (action,) = editor.actions(uri, span(0, 4, 0, 4))
    assert action.title.startswith("Suggestion")
    assert not action.is_preferred
    editor.apply(uri, action)
    assert editor.diagnostics(uri) == []


@pytest.mark.parametrize("only", [None, ["source.fixAll"]])
def test_fix_all_repairs_more_than_is_shown(editor, only):
    uri = editor.open("1 1:2\r\n" + "-1 2:1 1:0.5 # 😺\r\n" * 40)
    assert 0 < len(editor.diagnostics(uri)) < 40
    action = editor.actions(uri, span(1, 0, 1, 0), only)[-1]
    assert (action.kind, action.edit is None) == ("source.fixAll.ovoparse", only is None)
    assert [edit.new_text for edit in editor.apply(uri, action)] == ["-1 1:0.5 2:1 # 😺"] * 40
    assert editor.diagnostics(uri) == []


def test_fix_all_of_an_older_text_is_refused(editor):
    uri = editor.open(BROKEN)
    (action,) = editor.actions(uri, span(0, 0, 0, 0))
    editor.change(uri, (None, "\n" + BROKEN))
    with pytest.raises(JsonRpcException) as refusal:
        editor.apply(uri, action)
    assert refusal.value.code == types.LSPErrorCodes.ContentModified


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_positions_count_utf16_units_and_the_byte_order_mark(editor, newline):
    line = "\ufeffovo 2 2 linear 😺😺 1 é 1 -1.0 1,0"
    uri = editor.open(newline.join([line, "0 1", "1 0", "0", ""]))
    found = {found.code: found.range for found in editor.diagnostics(uri)}
    start = line.index("1,0") + 2
    assert found["decimal-comma"] == span(0, start + 1, 0, start + 2)
    assert editor.hover(uri, 0, start - 3).range == span(0, start - 5, 0, start - 1)
    assert "feature 1 of support vector 2" in editor.hover(uri, 2, 0).contents.value
    assert editor.apply(uri, editor.actions(uri, span(0, 0, 0, 0))[0])[0].range == span(0, 0, 0, 1)
    editor.apply(uri, editor.actions(uri, span(0, 0, 0, 0))[0])
    assert not {"byte-order-mark", "decimal-comma"} & {*codes(editor, uri)}


def test_only_line_ends_end_a_line(editor):
    uri = editor.open("1 1:1 # a\u2028b\x0cc\n1 1:x\n")
    assert [found.range.start.line for found in editor.diagnostics(uri)] == [1]
    editor.change(uri, (span(1, 4, 1, 5), "2"))
    assert editor.diagnostics(uri) == []


def test_a_class_name_stays_text(editor):
    name = "```![x](y)<b>\x1b"
    value = editor.hover(editor.open(FLOWERS.replace("iris", name)), 6, 0).contents.value
    assert value == '````text\nfeature 1 of support vector 1 (class "```![x](y)<b><U+001B>")\n````'


def test_stale_work_is_dropped(editor):
    uri = editor.open("1 1:1 2:0.25\n" * 200_000)
    for _ in range(30):
        editor.change(uri, (span(0, 4, 0, 5), "x"), (span(0, 4, 0, 5), "3"))
    editor.change(uri, (span(5, 4, 5, 5), "x"))
    seen = [editor.wait(editor.published[uri].get())]
    while seen[-1].version != 32:
        seen.append(editor.wait(editor.published[uri].get()))
    assert len(seen) < 16
    assert [found.range.start.line for found in seen[-1].diagnostics] == [5]


def test_a_check_stops_midway_once_it_is_stale():
    class Overtaken(Revision):
        def _stop_if_stale(self, *progress):
            self.is_stale = bool(progress)
            super()._stop_if_stale()

    with pytest.raises(Stale):
        Overtaken("", 1, Text.of(b"1 1:1\n" * 50_000, "utf-16"), Settings()).answer(id, id)


def test_malformed_messages_leave_the_server_working(editor):
    uri = editor.open(FLOWERS)
    for method, params, code in [
        (types.TEXT_DOCUMENT_HOVER, {"textDocument": {"uri": uri}}, -32602),
        (types.TEXT_DOCUMENT_HOVER, {"textDocument": {"uri": uri}, "position": {"line": -1, "character": 0}}, -32602),
        (types.TEXT_DOCUMENT_CODE_ACTION, None, -32602),
        ("no/suchMethod", {}, -32601),
    ]:
        protocol = editor.client.protocol
        protocol._request_futures["bad"] = answer = editor.loop.create_future()
        protocol._send_data({"jsonrpc": "2.0", "id": "bad", "method": method, "params": params})
        with pytest.raises(JsonRpcException) as refusal:
            editor.wait(answer)
        assert refusal.value.code == code
    editor.client.protocol.writer.write(b"Content-Length: 5\r\n\r\n{oops")
    assert "gamma" in editor.hover(uri, 1, 5).contents.value


@pytest.mark.parametrize(
    ("text", "code"), [("", "empty-file"), ("a\0b\0\0", "binary-file"), ("hello\n", "unknown-format")]
)
def test_a_file_that_is_refused(editor, text, code):
    uri = editor.open(text)
    assert codes(editor, uri) == [code]
    assert (editor.hover(uri, 0, 0), list(editor.symbols(uri)), editor.actions(uri, span(0, 0, 0, 0))) == (None, [], [])


def test_a_plain_client_with_options():
    capabilities = {"general": {"positionEncodings": ["utf-8"]}}
    options = {"format": "svmlight", "ignore": ["index-order"], "deep": "yes", "user_kernel": "os:getcwd"}
    with editing("--zero-based", "--format", "csv", capabilities=capabilities, options=options) as editor:
        assert editor.capabilities.position_encoding == "utf-8"
        uri = editor.open("1 3:1 0:1\n1 1:2\u00a02:1\n")
        (found,) = editor.diagnostics(uri)
        assert found.range == span(1, 5, 1, 7)
        assert editor.hover(uri, 0, 7).contents == types.MarkupContent("plaintext", "feature 0 of example 1")
        assert [symbol.location.uri for symbol in editor.symbols(uri)] == [uri]
        editor.apply(uri, editor.actions(uri, found.range)[-1])
        assert editor.diagnostics(uri) == []
        assert ["deep must be" in editor.shown[0], 'no option "user_kernel"' in editor.shown[1]] == [True, True]


@pytest.mark.parametrize("by_command", [True, False])
def test_a_faulty_grammar_is_shown_and_can_be_mended(tmp_path, by_command):
    grammar = tmp_path / "mine.lark"
    grammar.write_text(GRAMMAR.replace("weight: NUMBER", "weight: NUMBR"))
    arguments, options = (["--grammar", grammar], None) if by_command else ([], {"grammar": "mine.lark"})
    with editing(*arguments, options=options, root=tmp_path) as editor:
        uri = editor.open("linear-model 2\n0.5\n1 2\n")
        (found,) = editor.diagnostics(uri)
        assert found.related_information[0].location == types.Location(grammar.as_uri(), span(3, 0, 4, 0))
        grammar.write_text(GRAMMAR)
        editor.notify(types.TEXT_DOCUMENT_DID_SAVE, types.DidSaveTextDocumentParams(types.TextDocumentIdentifier(uri)))
        assert editor.diagnostics(uri) == []
        assert "intercept, subtracted" in editor.hover(uri, 1, 0).contents.value
        assert "weight of feature 2" in editor.hover(uri, 2, 2).contents.value
        grammar.unlink()
        editor.change(uri, (None, "linear-model 1 0 1"))
        assert "cannot open" in editor.diagnostics(uri)[0].message


def test_the_end_of_input_ends_the_server():
    done = subprocess.run([sys.executable, "-m", "ovoparse", "lsp"], input=b"", capture_output=True, timeout=60)
    assert (done.returncode, done.stdout, done.stderr) == (1, b"", b"")


def test_misuse_and_a_missing_extra(monkeypatch):
    assert run("lsp", "--format", "nothing").exit_code == 2
    monkeypatch.setitem(sys.modules, "pygls", None)
    result = run("lsp")
    assert (result.exit_code, 'pip install ".[lsp]"' in result.stderr) == (2, True)
