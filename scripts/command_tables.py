#!/usr/bin/env python3
"""Writes the tables of the docs from rtl/commands, which defines records and registers.

A table stands between a page's comments `<!-- tables: FILE… -->` and `<!-- end -->`.
"""

import argparse
import re
import sys
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PAGES = [ROOT / "docs/command_stream.md", ROOT / "docs/core.md"]
TYPEDEF = re.compile(
    r"((?:^//.*\n)*)typedef (?:enum logic \[(\d+):0\]|struct packed) \{\n([^}]*)\} (\w+);", re.M
)
MEMBER = re.compile(r" *(.*?)[,;]? *(?:// *(.*))?")


@dataclass(frozen=True)
class Bits:
    """A width or a place, of which some bits depend on the core."""

    fixed: int = 0
    indices: int = 0

    def __add__(self, other: "Bits") -> "Bits":
        return Bits(self.fixed + other.fixed, self.indices + other.indices)

    def __str__(self) -> str:
        indices = {0: "", 1: "I"}.get(self.indices, f"{self.indices}I")
        return f"{self.fixed} + {indices}" if self.fixed and indices else indices or str(self.fixed)


def members(body: str) -> list[tuple[str, str]]:
    """Each line's code and comment."""
    found = [MEMBER.fullmatch(line) for line in body.splitlines()]
    return [(match[1], match[2] or "") for match in found if match and match[1]]


def enum_table(body: str) -> list[str]:
    lines = ["| Value | Name | Meaning |", "|--:|---|---|"]
    value = -1
    for code, comment in members(body):
        name, _, given = code.partition(" = ")
        value = int(given) if given else value + 1
        lines.append(f"| {value} | `{name.partition('_')[2]}` | {comment} |")
    return lines


def struct_table(body: str, widths: dict[str, Bits]) -> tuple[list[str], Bits]:
    rows = []
    place = Bits()
    for code, comment in reversed(members(body)):
        kind, name = code.rsplit(maxsplit=1)
        if plain := re.fullmatch(r"logic(?: \[(\d+):0\])?", kind):
            width = Bits(int(plain[1] or 0) + 1)
        else:
            width = widths[kind]
        of_type = "" if plain or kind in ("index_t", "ports_t") else f" ([`{kind}`](#{kind}))"
        rows.append(f"| `{name}`{of_type} | {place} | {width} | {comment} |")
        place += width
    # In the source's order, since a comment may lean on the one before.
    return ["| Field | From bit | Bits | Meaning |", "|---|--:|--:|---|", *reversed(rows)], place


def tables_of(name: str, widths: dict[str, Bits]) -> str:
    text = ""
    source = (ROOT / "rtl/commands" / name).read_text()
    for heading, top_bit, body, kind in TYPEDEF.findall(source):
        if top_bit:
            lines, widths[kind] = enum_table(body), Bits(int(top_bit) + 1)
        else:
            lines, widths[kind] = struct_table(body, widths)
        words = " ".join(heading.replace("//", "").split())
        text += f"\n### `{kind}`\n\n" + (f"{words}\n\n" if words else "") + "\n".join(lines) + "\n"
    return text


def with_tables(page: str) -> str:
    package = (ROOT / "rtl/engine/engine_pkg.sv").read_text()
    (ports,) = re.findall(r"int SHARED_PORTS = (\d+);", package)
    widths = {"index_t": Bits(indices=1), "ports_t": Bits(int(ports))}

    def fill(match: re.Match[str]) -> str:
        tables = "".join(tables_of(name, widths) for name in match[2].split())
        return f"{match[1]}\n{tables}\n<!-- end -->"

    return re.sub(r"(<!-- tables: (.*?) -->).*?<!-- end -->", fill, page, flags=re.S)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="fails if a page is out of date")
    options = parser.parse_args()
    for page in PAGES:
        old = page.read_text()
        new = with_tables(old)
        if options.check and new != old:
            sys.exit(f"{page} is out of date; run scripts/command_tables.py")
        if new != old:
            page.write_text(new)
    return 0


if __name__ == "__main__":
    sys.exit(main())
