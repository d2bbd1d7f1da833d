"""The catalogue of codes, from which `ovoparse explain` and docs/codes.md are both made."""

import tomllib
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from pathlib import Path

from ovoparse.diagnostics.wording import printable

_PAGE_HEAD = "# Diagnostic codes\n\n`ovoparse explain CODE` prints the same. `make docs` writes this page."


@dataclass(frozen=True)
class Entry:
    """What the manual says about one code."""

    code: str
    group: str
    """The title of the file in `codes/` that has the entry."""
    severity: str
    """In words, since some codes can be either an error or a warning."""
    summary: str
    explanation: str
    example: str
    """The text of a file on which `command` gives the code."""
    command: str = "check FILE"
    made: str = ""
    """How the file is made from `example`, where it cannot be shown as it is."""

    @property
    def caption(self) -> str:
        """The sentence that introduces the example."""
        caption = f"`ovoparse {self.command}` reports it for this file"
        if self.made:
            caption += f", {self.made}"
        return f"{caption}:"

    @property
    def shown(self) -> str:
        """The example, with its invisible characters spelt out."""
        return "".join(f"{printable(line)}\n" for line in self.example.splitlines())


@cache
def catalogue() -> dict[str, Entry]:
    """The entry of each code, in the order of the manual."""
    entries = {}
    for file in sorted(Path(__file__).with_name("codes").glob("*.toml")):
        tables = tomllib.loads(file.read_text("utf-8"))
        group = tables.pop("title")
        for code, fields in tables.items():
            # The files wrap their text, and whoever shows it wraps it anew.
            fields["explanation"] = " ".join(fields["explanation"].split())
            entries[code] = Entry(code, group, **fields)
    return entries


def markdown() -> str:
    """The text of docs/codes.md."""
    paragraphs = [_PAGE_HEAD]
    for group, entries in groupby(catalogue().values(), key=lambda entry: entry.group):
        paragraphs.append(f"## {group}")
        for entry in entries:
            paragraphs += [
                f"### {entry.code}",
                f"{entry.summary} ({entry.severity}).",
                entry.explanation,
                entry.caption,
                f"```text\n{entry.shown}```",
            ]
    return "\n\n".join(paragraphs) + "\n"


if __name__ == "__main__":
    print(markdown(), end="")
