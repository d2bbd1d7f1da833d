"""The catalogue of codes, from which `ovoparse explain` and docs/codes.md are both made."""

import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from ovoparse.diagnostics.wording import printable


@dataclass(frozen=True)
class Entry:
    """`example` is a file on which `command` gives the code.

    Where the text cannot be shown as it is, `made` says in words how the example is made from it.
    """

    code: str
    group: str
    severity: str
    summary: str
    explanation: str
    example: str
    command: str = "check FILE"
    made: str = ""

    @property
    def caption(self) -> str:
        return f"`ovoparse {self.command}` reports it for this file" + (f", {self.made}:" if self.made else ":")

    @property
    def shown(self) -> str:
        return "".join(f"{printable(line)}\n" for line in self.example.splitlines())


@cache
def catalogue() -> dict[str, Entry]:
    entries = {}
    for file in sorted(Path(__file__).with_name("codes").glob("*.toml")):
        codes = tomllib.loads(file.read_text("utf-8"))
        group = codes.pop("title")
        for code, entry in codes.items():
            entries[code] = Entry(code, group, **{**entry, "explanation": " ".join(entry["explanation"].split())})
    return entries


def markdown() -> str:
    """The text of docs/codes.md."""
    parts, group = (
        ["# Diagnostic codes\n\n`ovoparse explain CODE` prints the same. `make docs` writes this page."],
        None,
    )
    for entry in catalogue().values():
        parts += [f"## {entry.group}"] * (entry.group != group)
        group = entry.group
        parts += [f"### {entry.code}", f"{entry.summary} ({entry.severity}).", entry.explanation, entry.caption]
        parts.append(f"```text\n{entry.shown}```")
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    print(markdown(), end="")
