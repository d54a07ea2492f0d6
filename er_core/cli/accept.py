"""`er accept`."""

from argparse import ArgumentParser, Namespace

from er_core.cli.arguments import add_project


def add_arguments(parser: ArgumentParser) -> None:
    add_project(parser)


def run(args: Namespace) -> None:
    """Publish the snapshots that the gate refused. The source files are not read again."""
    from er_core.cli.summary import print_summary
    from er_core.project.driver import Driver
    from er_core.project.expectations import check_expectations, draft_expectations
    from er_core.project.refusal import lift_refusal, standing_refusal
    from er_core.project.settings import open_settings
    from er_core.project.status import recorded

    project = args.project
    driver = Driver(project, open_settings(project).params)
    with project.locked():
        if not standing_refusal(project):
            print("There is nothing to accept: no gate has refused the project's tables.")
            return
        with recorded(project):
            tables = dict(zip(driver.params.tables, driver.fetch("tables"), strict=True))
            draft_expectations(project, tables, redraft=True)
            check_expectations(project, tables)
            lift_refusal(project)
            driver.reach("publish")
        print("Accepted. Later runs are checked against this one.")
        print_summary(project, driver.params)
