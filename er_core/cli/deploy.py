"""`er deploy`."""

import os
import shlex
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from er_core.cli.arguments import add_project
from er_core.errors import UserError
from er_core.project.folder import Project

if TYPE_CHECKING:
    from er_core.project.status import Schedule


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


def schedule_from(args: Namespace, project: Project) -> "Schedule | None":
    """Check the project's settings, and return the schedule from the options or else the stored one."""
    from tzlocal import get_localzone_name

    from er_core.project.settings import open_settings
    from er_core.project.status import Schedule, schedule_of

    open_settings(project)
    if known := schedule_of(project):
        return Schedule.checked(args.cron or known.cron, args.timezone or known.timezone)
    return Schedule.checked(args.cron, args.timezone or get_localzone_name() or "UTC") if args.cron else None


def run(args: Namespace) -> None:
    project = args.project
    schedule = schedule_from(args, project)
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
