"""Write the reference of commands from their own help.

python recipes/command_reference.py
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import typer

from orature.cli.app import app

_HEAD = """# Commands

`orature COMMAND --help` gives the same. `CORPUS` is a file or a folder in any
[format](corpora.md), and `AUDIO` is a recording, a folder or a corpus. Progress goes to standard
error. The exit status is 1 if anything could not be used, and 2 for a mistake in the command.
This page is written by `recipes/command_reference.py`.
"""
_SHARED_BY = 6


def _commands(group: Any, name: str) -> Iterator[tuple[str, Any]]:
    for word, command in sorted(group.commands.items()):
        if hasattr(command, "commands"):
            yield from _commands(command, f"{name} {word}")
        elif not command.hidden:
            yield f"{name} {word}", command


def _rows(command: Any) -> dict[str, str]:
    rows = {}
    for option in (each for each in command.params if each.opts[0].startswith("-")):
        plain = option.default not in (None, False, True) and isinstance(
            option.default, int | float | str
        )
        names = " / ".join(f"`{name}`" for name in (*option.opts, *option.secondary_opts))
        default = f" Default: {option.default}." if plain else ""
        rows[f"| {names} | {option.help or ''}{default} |\n"] = option.opts[0]
    return rows


def reference() -> str:
    commands = dict(_commands(typer.main.get_command(app), "orature"))
    every = [row for command in commands.values() for row in _rows(command)]
    shared = [row for row in dict.fromkeys(every) if every.count(row) >= _SHARED_BY]
    table = "\n| Option | Meaning |\n|---|---|\n"
    text = f"{_HEAD}\n## Shared options\n{table}{''.join(shared)}"
    for name, command in commands.items():
        arguments = [each.metavar for each in command.params if not each.opts[0].startswith("-")]
        rows = _rows(command)
        usage = " ".join([name, *arguments])
        text += f"\n## {name.removeprefix('orature ')}\n\n    {usage}\n\n{command.help}\n"
        text += table + own if (own := "".join(row for row in rows if row not in shared)) else ""
        if also := [f"`{rows[row]}`" for row in rows if row in shared]:
            text += f"\nShared: {', '.join(also)}.\n"
    return text


if __name__ == "__main__":
    (Path(__file__).parents[1] / "docs" / "commands.md").write_text(reference(), "utf-8")
