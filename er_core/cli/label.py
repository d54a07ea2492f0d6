"""`er label`: answer the active learner's questions, or review the uncertain pairs under a precision target."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from er_core.cli.asking import add_options, ask, checked_options, export, read_answers
from er_core.errors import UserError
from er_core.project.folder import Project

if TYPE_CHECKING:
    import polars as pl

    from er_core.params import Params

EXPORTED = 50


def add_arguments(parser: ArgumentParser) -> None:
    add_options(parser, count=f"how many questions to export (default: {EXPORTED})")
    parser.add_argument("--review", action="store_true", help="ask about the pairs of results/review.csv")


def run(args: Namespace) -> None:
    from er_core.cli.summary import update_results
    from er_core.label.session import Session

    project, params = checked_options(args)
    if args.count and not args.export:
        raise UserError(
            "--count says how many questions to --export. On the page or at the prompt, stop when you like."
        )
    if args.answers:
        _import(project, params, args.answers)
        return update_results(project)
    session = (
        Session(project, params, "review", _pairs_to_review(project, params))
        if args.review
        else Session(project, params)
    )
    if args.export:
        return export(args.export, session.to_export(args.count or EXPORTED), "label", project)
    return ask(args, session)


def _import(project: Project, params: "Params", file: Path) -> None:
    from er_core.project.driver import Driver
    from er_core.project.label_store import import_labels

    driver = Driver(project, params)
    with project.locked():
        answers = read_answers(file, driver)
        import_labels(project, driver.recogniser, answers)


def _pairs_to_review(project: Project, params: "Params") -> "pl.DataFrame":
    from er_core.project.driver import Driver

    if not params.resolve.precision:
        raise UserError("There is nothing to review without a target precision. Give --precision to er link or dedupe.")
    driver = Driver(project, params)
    with project.locked():
        driver.reach("evaluate", kept=("evaluate",))
        band = driver.fetch("evaluate").review
    return band.select("left_id", "right_id")
