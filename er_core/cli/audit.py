"""`er audit`: answer a random sample, and learn the result's precision and recall."""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from er_core.cli.asking import add_options, ask, checked_options, export, read_answers
from er_core.project.folder import Project

if TYPE_CHECKING:
    from er_core.evaluate.audit import Audit

QUESTIONS = 100


def add_arguments(parser: ArgumentParser) -> None:
    add_options(parser, count=f"how many questions a new audit asks (default: {QUESTIONS})")
    parser.add_argument("--new", action="store_true", help="draw a new sample, though the last is not finished")


def run(args: Namespace) -> None:
    from er_core.cli.summary import update_results
    from er_core.label.audits import answer_audit, open_audit
    from er_core.label.session import Session
    from er_core.project.label_store import stored_labels
    from er_core.publish.exports import questions_sheet

    project, params = checked_options(args)
    if args.answers:
        audit = answer_audit(project, params, read_answers(args.answers, project, params), str(args.answers))
    else:
        audit = open_audit(project, params, args.count or QUESTIONS, args.new)
        session = Session(project, params, "audit", audit.unanswered(stored_labels(project)))
        if args.export:
            sheet = questions_sheet(session.originals, session.to_export(len(audit.questions)))
            return export(args.export, sheet, "audit", project)
        ask(args, session, project)
        del session
    update_results(project)
    return _print_estimate(audit, project)


def _print_estimate(audit: "Audit", project: Project) -> None:
    from er_core.evaluate.audit.stored_audit import FEWEST_ANSWERS
    from er_core.project.label_store import stored_labels

    labels = stored_labels(project)
    found, left = audit.estimate(labels), len(audit.unanswered(labels))
    print(
        f"\nThe audit, of the result before its answers: {found}"
        if found
        else f"\nAn audit's figures need {FEWEST_ANSWERS} answers."
    )
    if left:
        print(f"{left} of its questions are left. Run er audit again to go on.")
