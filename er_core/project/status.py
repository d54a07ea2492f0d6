"""How a project's last run went, and when the next is due. Both are files, so asking needs no server."""

import asyncio
import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime, timedelta
from typing import Literal
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from er_core.errors import UserError
from er_core.project.folder import Project
from er_core.project.refusal import standing_refusal, standing_warnings
from er_core.runtime.files import write_file
from er_core.runtime.privacy import switch_telemetry_off

GRACE = timedelta(minutes=15)


@dataclass(frozen=True)
class LastRun:
    """`started` is in ISO 8601. A run that was killed stays `running`."""

    state: Literal["running", "finished", "failed"]
    started: str
    flow_run: str | None = None
    message: str = ""

    @property
    def start(self) -> datetime:
        return datetime.fromisoformat(self.started)


@dataclass(frozen=True)
class Schedule:
    """`due` is the first scheduled time after the last run began, or after the schedule was set, in ISO 8601.

    Prefect, which starts the runs, works it out. It is stored so that `er status` need not wait to import Prefect.
    """

    cron: str
    timezone: str
    due: str

    @classmethod
    def starting(cls, cron: str, timezone: str, moment: datetime | None = None) -> "Schedule":
        """The schedule after this moment, or from now. This imports Prefect, which then reads its settings."""
        switch_telemetry_off()
        from prefect.server.schemas.schedules import CronSchedule

        try:
            ZoneInfo(timezone)
        except (ZoneInfoNotFoundError, ValueError, OSError):
            raise UserError(f"There is no time zone {timezone!r}. Give one such as Europe/Paris or UTC.") from None
        try:
            if len(cron.split()) != 5:
                raise ValueError
            start = (moment or _now()) + timedelta(microseconds=1)
            [due] = asyncio.run(CronSchedule(cron=cron, timezone=timezone).get_dates(1, start))
        except ValueError:
            hint = 'Give five fields that some date meets: every night at two is "0 2 * * *".'
            raise UserError(f"{cron!r} is no cron expression. {hint}") from None
        return cls(cron, timezone, datetime.fromtimestamp(due.timestamp(), UTC).isoformat())

    @property
    def due_time(self) -> datetime:
        return datetime.fromisoformat(self.due)


def last_run(project: Project) -> LastRun | None:
    return LastRun(**json.loads(project["status"].read_bytes())) if project["status"].exists() else None


def stored_cron(project: Project) -> tuple[str, str] | None:
    """The schedule's cron expression and time zone."""
    found = _stored_schedule(project)
    return (found["cron"], found["timezone"]) if found else None


def schedule_of(project: Project) -> Schedule | None:
    if not (found := _stored_schedule(project)):
        return None
    return Schedule(**found) if "due" in found else Schedule.starting(found["cron"], found["timezone"])  # as of 0.1.0


def _stored_schedule(project: Project) -> dict[str, str]:
    return json.loads(project["schedule"].read_bytes()) if project["schedule"].exists() else {}


def set_schedule(project: Project, schedule: Schedule | None) -> Schedule | None:
    """Store the schedule and return it. An unchanged one stays due when it was, so a restart hides no missed run."""
    if schedule is None:
        project["schedule"].unlink(missing_ok=True)
        return None
    if (known := schedule_of(project)) and replace(schedule, due=known.due) == known:
        schedule = known
    write_file(project["schedule"], json.dumps(asdict(schedule)))
    return schedule


@contextmanager
def recorded(project: Project, flow_run: str | None = None) -> Iterator[None]:
    """Note a run's start and its end. The caller holds the project's lock."""
    run = LastRun("running", _now().isoformat(), flow_run)
    with project.locked("recording"):
        _write(project, run)
        if cron := stored_cron(project):
            write_file(project["schedule"], json.dumps(asdict(Schedule.starting(*cron, run.start))))
        try:
            yield
        except BaseException as error:
            with suppress(OSError):  # on a full disk it stays `running`, which is a failure once the lock is free
                _write(project, replace(run, state="failed", message=str(error) or "It was stopped."))
            raise
        _write(project, replace(run, state="finished"))


def health(project: Project) -> tuple[bool, list[str]]:
    """Whether the project is healthy, and the lines that `er status` prints."""
    was_alive, last, schedule = project.is_locked("recording"), last_run(project), schedule_of(project)
    well, lines = True, []
    if last is None:
        lines.append("There has been no `er run` yet.")
    elif last.state == "running" and (was_alive or project.is_locked("recording")):
        lines.append(f"A run has been going since {_shown(last.start)}.")
    elif last.state == "finished":
        lines.append(f"The last run, of {_shown(last.start)}, finished.")
    else:
        well = False
        lines.append(f"The last run, of {_shown(last.start)}, failed. {last.message or 'It died before it ended.'}")
    if well and (refusal := standing_refusal(project)):
        well = False
        lines.append(refusal)
    if warnings := standing_warnings(project):
        lines += [f"Warning: {warning}" for warning in warnings.splitlines()]
    if schedule and (due := schedule.due_time) + GRACE < _now():
        well = False
        lines.append(f"The run of {_shown(due)} is overdue. Is `er serve`, or a worker of the CPU pool, running?")
    elif schedule:
        lines.append(f"The next run is due at {_shown(due)}.")
    return well, lines


def _write(project: Project, run: LastRun) -> None:
    write_file(project["status"], json.dumps(asdict(run)))


def _now() -> datetime:
    return datetime.now(UTC)


def _shown(moment: datetime) -> str:
    return f"{moment.astimezone():%Y-%m-%d %H:%M %Z}"
