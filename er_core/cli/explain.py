"""`er explain`: why two records were matched, or were not."""

from argparse import ArgumentParser, Namespace

from er_core.cli.arguments import add_project


def add_arguments(parser: ArgumentParser) -> None:
    add_project(parser)
    parser.add_argument("left_id", metavar="ID", help="a record's id: the left table's, when there are two")
    parser.add_argument("right_id", metavar="ID", help="the other record's")


def run(args: Namespace) -> None:
    from er_core.pipeline.inspection import explain_pair
    from er_core.project.driver import Driver
    from er_core.project.settings import open_settings

    project = args.project
    driver = Driver(project, open_settings(project).params)
    if not project.is_writable():
        driver.reach_in_memory("resolve")
        print(explain_pair(driver, args.left_id, args.right_id))
        return
    with project.locked():
        driver.reach("resolve")
        print(explain_pair(driver, args.left_id, args.right_id))
