"""What `er label` and `er audit` share: asking on a page, at a prompt or through a spreadsheet."""

import os
import sys
from argparse import ArgumentParser, Namespace
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from er_core.cli.arguments import add_project
from er_core.errors import UserError
from er_core.project.folder import Project

if TYPE_CHECKING:
    import polars as pl

    from er_core.label.conclusion import Conclusion
    from er_core.label.session import Session
    from er_core.params import Params
    from er_core.project.driver import Driver


def add_options(parser: ArgumentParser, count: str) -> None:
    add_project(parser)
    way = parser.add_mutually_exclusive_group().add_argument
    way("--terminal", action="store_true", help="ask at a prompt, and not on a page")
    way("--export", metavar="FILE", type=Path, help="write the questions to a .csv or .xlsx, for a spreadsheet")
    way("--import", metavar="FILE", type=Path, dest="answers", help="take the answers in such a file")
    parser.add_argument("--count", metavar="N", type=int, help=count)
    add_page_options(parser)


def add_page_options(parser: ArgumentParser) -> None:
    parser.add_argument("--port", metavar="N", type=int, default=0, help="the page's port (default: any that is free)")
    parser.add_argument("--no-browser", action="store_true", help="print the page's address, and do not open it")


def checked_options(args: Namespace) -> tuple[Project, "Params"]:
    """Check the options, and return the project and its settings. A sheet with new answers is never overwritten."""
    from er_core.project.answered_sheets import holds_unstored_work
    from er_core.project.settings import open_settings

    project, params = args.project, open_settings(args.project).params
    if args.count is not None and args.count < 1:
        raise UserError(f"--count {args.count}: give a number of questions, from 1.")
    if args.export:
        project.check_outside(args.export)
        if args.export.suffix.lower() in (".xls", ".ods", ".tsv", ".json") or not args.export.parent.is_dir():
            raise UserError(f"{args.export} cannot be written. Name a .csv or .xlsx in a folder that exists.")
        if holds_unstored_work(project, params, args.export):
            raise UserError(
                f"{args.export} holds something that the project does not. Import it, or name another file."
            )
    return project, params


def export(file: Path, sheet: "pl.DataFrame", command: str, project: Project) -> None:
    import shlex

    from er_core.project.gitignore import ignore
    from er_core.publish.exports import write_table

    ignore(project, [file])
    try:
        write_table(sheet, file)
    except OSError as error:
        raise OSError(f"{file} was not written: {error.strerror or error}.") from None
    print(f"Questions written to {file}: {len(sheet):,}." + " There is nothing left to ask." * sheet.is_empty())
    then = shlex.join(["er", command, str(project.root), "--import", str(file)])
    print(f"Fill in the label column with yes, no or unsure, and then run: {then}")


def read_answers(file: Path, driver: "Driver") -> "pl.DataFrame":
    """The rows of a sheet that have an answer, checked against the project's tables."""
    from er_core.core.labels import checked_labels
    from er_core.identity.marked_pairs import check_given
    from er_core.project.gitignore import ignore
    from er_core.read import read_labels

    answers = checked_labels(read_labels(file, unanswered=False), driver.fetch("tables"), str(file))
    answers = check_given(driver.settle(), answers, file)
    ignore(driver.project, [] if driver.project.holds(file) else [file])
    print(f"Answers in {file}: {len(answers):,}.")
    return answers


def ask(args: Namespace, session: "Session") -> None:
    """Ask questions until the person finishes or presses Ctrl+C, and then update the results."""
    if args.terminal:
        from er_core.cli.prompt import prompt

        with closing(session), suppress(KeyboardInterrupt):
            session.prepare()
            prompt(session)
        _end(session)
    else:
        from er_core.label.page.page_server import Page

        with Page(session, args.port) as page:
            with closing(session), suppress(KeyboardInterrupt):
                session.prepare()
                _announce(page.url, not args.no_browser, session.purpose != "entities")
                page.wait()
            page.show_update(lambda: _end(session))


def update_and_conclude(project: Project, audited: bool, more_to_ask: bool = True) -> "Conclusion":
    """Update the results and print their summary, and then the figures if this was an audit."""
    from er_core.cli.summary import update_results
    from er_core.label.conclusion import conclude

    update_results(project, more_to_ask)
    conclusion = conclude(project, audited)
    if audited:
        print("", *(statement.text for statement in conclusion.statements), *conclusion.notes, sep="\n")
        if conclusion.estimate:
            print(f"\n{conclusion.estimate}")
    return conclusion


def _end(session: "Session") -> "Conclusion":
    if session.purpose != "entities":
        print(f"\nAnswers saved in {session.project['labels']}: {len(session)}.")
    more_to_ask = not (session.purpose == "label" and session.exhausted)
    return update_and_conclude(session.project, session.purpose == "audit", more_to_ask)


def _announce(url: str, browse: bool, asking: bool) -> None:
    import threading
    import webbrowser

    shown, given, instead = (
        ("questions", "answer", "use --terminal") if asking else ("entities", "decision", "give an id")
    )
    print(f"The {shown} are at {url}")
    print(f"Each {given} is saved at once. Press Finish there, or Ctrl+C here, to update the results.", flush=True)
    if sys.platform == "linux" and not (os.environ.keys() & {"DISPLAY", "WAYLAND_DISPLAY", "BROWSER"}):
        print(f"With no browser on this machine, forward that port to yours, or {instead}.", flush=True)
    elif browse:
        threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
