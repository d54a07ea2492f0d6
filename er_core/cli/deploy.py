"""`er deploy`."""

import os
import shlex
from argparse import ArgumentParser, Namespace

from er_core.cli.arguments import add_project
from er_core.errors import UserError
from er_core.project.folder import Project


def add_arguments(parser: ArgumentParser) -> None:
    add_schedule(parser)
    parser.add_argument("--no-schedule", action="store_true", help="run only when asked to, from now on")
    for kind in ("cpu", "gpu"):
        parser.add_argument(f"--{kind}-pool", metavar="NAME", default=kind, help=f"a process pool (default: {kind})")


def add_schedule(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add_project(parser)
    add("--cron", metavar="EXPR", help='when to run, such as "0 2 * * *" (default: as last time)')
    add("--timezone", metavar="NAME", help="the schedule's, such as Europe/Paris (default: this machine's)")


def cron_from(args: Namespace, project: Project) -> tuple[str, str] | None:
    """Check the project's settings, and return the cron expression and time zone from the options, or as stored."""
    from tzlocal import get_localzone_name

    from er_core.project.settings import open_settings
    from er_core.project.status import stored_cron

    open_settings(project)
    cron, timezone = stored_cron(project) or (None, get_localzone_name() or "UTC")
    return (cron, args.timezone or timezone) if (cron := args.cron or cron) else None


def run(args: Namespace) -> None:
    from er_core.project.status import Schedule

    project = args.project
    schedule = Schedule.starting(*cron) if (cron := cron_from(args, project)) else None
    if not os.environ.get("PREFECT_API_URL"):
        raise UserError("Set PREFECT_API_URL to your team's Prefect server. `er serve` needs none.")

    from er_flows.deploy import deploy
    from er_flows.launch import check_connection

    check_connection()
    schedule = None if args.no_schedule else schedule
    name = deploy(project, schedule, args.cpu_pool, args.gpu_pool)
    when = f"at {schedule.cron!r} in {schedule.timezone}" if schedule else "when it is asked to"
    print(f"Deployed {name}, to run {when}.")
    for pool, where in ((args.cpu_pool, f"that has {project.root.resolve()}"), (args.gpu_pool, "with a GPU, if any")):
        print(f"On a machine {where}:\n  prefect worker start --pool {shlex.quote(pool)} --install-policy never")
