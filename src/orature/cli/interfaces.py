"""The commands that open Orature in a browser, in ELAN, or on a laptop with no network."""

import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import orature
from orature.cli.console import ConsoleProgress, say

elan = typer.Typer(no_args_is_help=True, help="Use Orature inside ELAN.")


def serve(
    folder: Annotated[Path, Argument(metavar="DIR", help="The folder of your recordings.")],
    port: Annotated[int, Option(min=0, max=65535, help="By default, a free one.")] = 0,
    browser: Annotated[bool, Option(help="Open the page in your browser.")] = True,
) -> None:
    """Open the workbench: train, transcribe, listen and correct in your browser."""

    def ready(address: str) -> None:
        say(address)
        say("The workbench is at that address. Keep this open; Ctrl+C stops it.", error=True)

    with suppress(KeyboardInterrupt):
        orature.serve(folder, port=port, browser=browser, ready=ready)


def bundle(
    folder: Annotated[Path, Argument(metavar="DIR", help="A new folder, as on a memory stick.")],
    platform: Annotated[
        str | None, Option(help="windows, macos or linux. By default, this one.")
    ] = None,
    python: Annotated[str | None, Option(help="Such as 3.12. By default, this one.")] = None,
) -> None:
    """Gather all that Orature needs, to install it where there is no network."""
    launcher = orature.bundle(folder, platform=platform, python=python, progress=ConsoleProgress())
    say(f"Wrote {folder}. On the other computer, read README.txt and open {launcher.name}.")


@elan.command()
def install(
    folder: Annotated[
        Path | None,
        Argument(metavar="[ELAN]", help="ELAN's folder, if it is not in a usual place."),
    ] = None,
) -> None:
    """Add transcription and phones to ELAN's Recognizers tab."""
    for written in orature.install_in_elan(folder):
        say(f"Wrote {written}. Start ELAN again, and open its Recognizers tab.")


@elan.command(hidden=True)
def run(task: str) -> None:
    """ELAN calls this."""
    from orature.elan_extension.protocol import run_for_elan

    raise typer.Exit(not run_for_elan(task, sys.stdin.buffer, sys.stdout))
