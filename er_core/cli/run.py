"""`er run`."""

from argparse import ArgumentParser, Namespace

from er_core.cli.arguments import add_project


def add_arguments(parser: ArgumentParser) -> None:
    add_project(parser)


def run(args: Namespace) -> None:
    from er_core.cli.summary import print_summary
    from er_core.cli.tracked import print_tracked
    from er_core.project.settings import open_settings
    from er_flows.launch import run_flow

    project = args.project
    params = open_settings(project).params
    run_id = run_flow(project)
    print_summary(project, params)
    print_tracked(project, new=bool(run_id))
