"""`er audit`: answer a random sample, and learn the result's precision and recall."""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from er_core.cli.asking import add_options, ask, checked_options, export, read_answers

if TYPE_CHECKING:
    import polars as pl

    from er_core.evaluate.audit import Audit

QUESTIONS = 100


def add_arguments(parser: ArgumentParser) -> None:
    add_options(parser, count=f"how many questions a new audit asks (default: {QUESTIONS})")
    parser.add_argument("--new", action="store_true", help="draw a new sample, though the last is not finished")


def run(args: Namespace) -> None:
    from er_core.cli.summary import update_results
    from er_core.label.audits import answer_audit, open_audit
    from er_core.label.session import Session
    from er_core.project.driver import Driver

    project, params = checked_options(args)
    if args.answers:
        driver = Driver(project, params)
        with project.locked():
            answer_audit(driver, read_answers(args.answers, driver), str(args.answers))
    else:
        questions = open_audit(project, params, args.count or QUESTIONS, args.new)
        session = Session(project, params, "audit", questions)
        if args.export:
            return export(args.export, session.to_export(len(questions)), "audit", project)
        ask(args, session, project)
        del session
    update_results(project)
    driver = Driver(project, params)
    with project.locked():
        return _print_estimate(driver.fetch("audit"), driver.fetch("labels"))


def _print_estimate(audit: "Audit", labels: "pl.DataFrame") -> None:
    from er_core.evaluate.audit.stored_audit import FEWEST_ANSWERS

    if (reported := audit.reported(labels)) is audit:
        print(f"\nThe audit, of the result before its answers: {audit.estimate(labels)}")
    elif reported:
        print(
            f"\nThe audit of {reported.date} stands until the new one has as many answers: {reported.estimate(labels)}"
        )
    else:
        print(f"\nAn audit's figures need {FEWEST_ANSWERS} answers.")
    if left := len(audit.unanswered(labels)):
        print(f"The audit has {left} questions left. Run er audit again to go on.")
