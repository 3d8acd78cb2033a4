"""Reads the code blocks of a page of the manual."""

import re
from typing import NamedTuple


class Block(NamedTuple):
    language: str
    text: str

    @property
    def file_name(self):
        named = re.match(r"(?:#|//) (\w+\.\w+)\n", self.text)
        return named and named[1]


class Command(NamedTuple):
    line: str
    shown: list[str]


def blocks_of(page):
    return [Block(*found) for found in re.findall(r"(?ms)^```(\w*)\n(.*?)^```$", page.read_text())]


def commands_of(block):
    if block.language == "sh":
        return [Command(line, []) for line in block.text.splitlines()]
    if block.language == "yaml":
        first_job = block.text.replace("${{ matrix.shard }}", "1").replace("${{ matrix.arch }}", "80")
        return [Command(line, []) for line in re.findall(r"- run: (.*)", first_job)]
    sessions = [part.splitlines() for part in re.split(r"(?m)^\$ ", block.text)[1:]]
    return [Command(line, shown) for line, *shown in sessions]


def first_missing(shown, printed):
    """The first of the shown lines that was not printed in that order. `...` is any text."""
    remaining = iter(line.rstrip() for line in printed.splitlines())
    for line in shown:
        pattern = ".*".join(map(re.escape, line.split("...")))
        if line.strip(". ") and not any(re.fullmatch(pattern, other) for other in remaining):
            return line
    return None
