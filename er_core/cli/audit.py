"""`er audit`: answer a random sample, and learn the result's precision and recall."""

from argparse import ArgumentParser, Namespace

from er_core.cli.asking import add_options, ask, checked_options, export, read_answers, update_and_conclude

QUESTIONS = 100


def add_arguments(parser: ArgumentParser) -> None:
    add_options(parser, count=f"how many questions a new audit asks (default: {QUESTIONS})")
    parser.add_argument("--new", action="store_true", help="draw a new sample, though the last is not finished")


def run(args: Namespace) -> None:
    from er_core.label.audits import answer_audit, open_audit
    from er_core.label.session import Session
    from er_core.project.driver import Driver

    project, params = checked_options(args)
    if args.answers:
        driver = Driver(project, params)
        with project.locked():
            answer_audit(driver, read_answers(args.answers, driver), str(args.answers))
        update_and_conclude(project, audited=True)
        return
    questions = open_audit(project, params, args.count or QUESTIONS, args.new)
    session = Session(project, params, "audit", questions)
    if args.export:
        export(args.export, session.to_export(len(questions)), "audit", project)
    else:
        ask(args, session)
