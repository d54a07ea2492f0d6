"""`er show`: a record's entity, or all the entities on a page."""

from argparse import ArgumentParser, Namespace

from er_core.cli.arguments import add_project
from er_core.cli.asking import add_page_options, ask
from er_core.errors import UserError


def add_arguments(parser: ArgumentParser) -> None:
    add_project(parser)
    parser.add_argument("id", metavar="ID", nargs="?", help="a record's id (default: open the entities on a page)")
    parser.add_argument("--decisions", action="store_true", help="list the merges and splits")
    add_page_options(parser)
    parser.set_defaults(terminal=False)


def run(args: Namespace) -> None:
    from er_core.evaluate.headline import listed
    from er_core.evaluate.named_rows import names_of, rows_that_could_be
    from er_core.label.entities.project_entities import ProjectEntities
    from er_core.label.session import Session
    from er_core.project.settings import open_settings
    from er_core.runtime.terminal import table_of_text

    params = open_settings(args.project).params
    if args.id is not None and args.decisions:
        raise UserError("--decisions lists them all. Leave it out to see one record's entity, with its decisions.")
    if args.id is not None:
        editor = ProjectEntities(args.project).editor
        names = names_of(editor.originals, rows_that_could_be(editor.originals, args.id))  # one from each linked table
        print(*map(editor.show, names or [args.id]), sep="\n\n\n")
    elif args.decisions:
        rows = [
            (str(each.number), each.kind, each.by, each.time, listed(each.ids) or "none now: gone, or decided anew")
            for each in ProjectEntities(args.project).editor.decisions
        ]
        print(
            table_of_text([("", "kind", "by", "time", "records"), *rows]) if rows else "There are no merges or splits."
        )
    else:
        ask(args, Session(args.project, params, "entities"))
