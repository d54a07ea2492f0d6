"""Offer a few questions at the end of a run whose result is in doubt."""

import json
import os
import sys
from contextlib import closing, suppress

from er_core.params import Params
from er_core.project.folder import Project

QUESTIONS = 10


def offer_questions(project: Project, params: Params) -> None:
    """Only to a person at a terminal, and only while the project has few labels. Otherwise nothing waits for input."""
    metrics = json.loads((project["publish"] / "metrics.json").read_bytes())
    if params.model or metrics["confidence"] == "high" or metrics["labels"] >= QUESTIONS or not _someone_is_there():
        return
    try:
        if input(f"\nAnswer {QUESTIONS} yes/no questions now? [Y/n] ").strip().lower() not in ("", "y", "yes"):
            return
    except (EOFError, KeyboardInterrupt):
        return

    from er_core.cli.prompt import prompt
    from er_core.cli.summary import update_results
    from er_core.label.session import Session

    with closing(session := Session(project, params)), suppress(KeyboardInterrupt):
        session.prepare()
        prompt(session, QUESTIONS)
    if len(session):
        print()
        update_results(project)


def _someone_is_there() -> bool:
    """A job in the background of a terminal would be stopped by reading from it."""
    if not all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout)) or os.environ.get("CI"):
        return False
    with suppress(AttributeError, OSError):
        return os.tcgetpgrp(sys.stdin.fileno()) == os.getpgrp()
    return True
