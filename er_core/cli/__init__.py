"""The `er` command. Each subcommand is a module here, with `add_arguments(parser)` and `run(args)`."""

import argparse
import logging
import os
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from importlib import import_module
from pathlib import Path
from typing import Any, NoReturn, TextIO

from er_core.errors import UserError, escaped
from er_core.runtime.privacy import switch_telemetry_off
from er_core.runtime.startup import collect_garbage_seldom

COMMANDS = {
    "link": "link the records of two or more tables",
    "dedupe": "cluster the duplicates in one table, or in and across several",
    "label": "answer questions, to improve a project's results",
    "audit": "answer a random sample, to estimate precision and recall",
    "explain": "say why two records were matched, or were not",
    "lookup": "find the entities of new records, and change nothing",
    "show": "show a record's entity, or browse and correct the entities on a page",
    "merge": "make the entities of some records one",
    "split": "take some records out of their entity",
    "undo": "take back a merge or a split",
    "run": "run a project as a Prefect flow, tracked in MLflow",
    "serve": "run a project on a schedule, on this machine",
    "deploy": "register a project and its schedule with a team's Prefect server",
    "status": "say how the last run went; exit 1 if it failed or is overdue",
    "accept": "publish a change that a gate refused, and that was meant",
    "rebuild": "make a past run's result again",
    "ui": "open a project's runs in MLflow",
    "diff": "show the settings, figures and entities that differ between two runs",
    "sample": "write made-up tables to try er on",
    "refresh": "copy a project's tables afresh, ready for `dvc repro`",
    "bench": "measure accuracy and cost on labelled sets",
    "prior": "train the prior that the default matcher starts from",
    "papers": "run the experiments of the two papers",
    "download": "download the public benchmark sets",
    "stage": "run one stage of a project (this is what DVC calls)",
}


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status: 2 for a user's mistake."""
    switch_telemetry_off()
    collect_garbage_seldom()
    argv = list(sys.argv[1:] if argv is None else argv)
    parser = _Parser(prog="er", description="Entity resolution with no rules and few labels.")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary[0].upper() + summary[1:] + ".")
        if argv[:1] == [name]:
            module = import_module(f"er_core.cli.{name}")
            module.add_arguments(command)
    args = parser.parse_args(argv or ["--help"])
    _log_to_standard_error()
    try:
        with redirect_stdout(_Escaping(sys.stdout)):
            return module.run(args) or 0
    except BrokenPipeError:  # the reader, such as `head`, closed the pipe
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (UserError, OSError) as error:
        status = 2 if isinstance(error, UserError) else 1
        # DVC passes on only a stage's exit status, so the flow reads the message from this file.
        if file := os.environ.get("ER_ERROR_FILE"):
            Path(file).with_suffix(f".{status}").write_text(str(error), encoding="utf-8")
        else:
            print(escaped(f"er: {error}"), file=sys.stderr)
        return status
    except KeyboardInterrupt:
        print("\ner: stopped. Running it again skips the work that was finished.", file=sys.stderr)
        return 130


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        super().error(escaped(message))


class _Escaping:
    """A stream that spells out control characters, whichever command prints them."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        # colorama, which DVC starts, keeps this stream and resets the terminal's colours through it at exit.
        self._stream.write(text if text == "\x1b[0m" else escaped(text))
        return len(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


class _ToStandardError(logging.Handler):
    """Looks up `sys.stderr` for each line, because a progress bar replaces it while it is drawn."""

    def emit(self, record: logging.LogRecord) -> None:
        print(escaped(self.format(record)), file=sys.stderr, flush=True)


def _log_to_standard_error() -> None:
    log = logging.getLogger("er_core")
    log.handlers = [_ToStandardError()]
    log.setLevel(logging.INFO)
    log.propagate = False
