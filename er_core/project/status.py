"""How a project's last run went, and when the next is due. Both are files, so asking needs no server."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime, timedelta
from typing import Literal
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from cronsim import CronSim, CronSimError

from er_core.errors import UserError
from er_core.project.folder import Project
from er_core.project.refusal import standing_refusal
from er_core.runtime.files import write_file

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
    cron: str
    timezone: str
    since: str

    @classmethod
    def checked(cls, cron: str, timezone: str) -> "Schedule":
        schedule = cls(cron, timezone, _now().isoformat())
        try:
            if len(cron.split()) != 5:
                raise CronSimError("it needs five fields")
            schedule.after(_now())
        except (CronSimError, StopIteration) as error:
            raise UserError(f'{cron!r} is no cron expression ({error}). Every night at two is "0 2 * * *".') from None
        except (ZoneInfoNotFoundError, ValueError, OSError):
            raise UserError(f"There is no time zone {timezone!r}. Give one such as Europe/Paris or UTC.") from None
        return schedule

    def after(self, moment: datetime) -> datetime:
        return next(CronSim(self.cron, moment.astimezone(ZoneInfo(self.timezone))))

    def due(self, last: LastRun | None) -> datetime:
        """The first scheduled time after the last run started."""
        since = datetime.fromisoformat(self.since)
        return self.after(max(since, last.start) if last else since)


def last_run(project: Project) -> LastRun | None:
    return LastRun(**json.loads(project["status"].read_bytes())) if project["status"].exists() else None


def schedule_of(project: Project) -> Schedule | None:
    return Schedule(**json.loads(project["schedule"].read_bytes())) if project["schedule"].exists() else None


def set_schedule(project: Project, schedule: Schedule | None) -> Schedule | None:
    """Store the schedule and return it. An unchanged one keeps its start date, so a restart hides no missed run."""
    if schedule is None:
        project["schedule"].unlink(missing_ok=True)
    elif (known := schedule_of(project)) is None or replace(schedule, since=known.since) != known:
        write_file(project["schedule"], json.dumps(asdict(schedule)))
    return schedule_of(project)


@contextmanager
def recorded(project: Project, flow_run: str | None = None) -> Iterator[None]:
    """Note a run's start and its end. The caller holds the project's lock."""
    run = LastRun("running", _now().isoformat(), flow_run)
    with project.locked("recording"):
        _write(project, run)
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
    if schedule and (due := schedule.due(last)) + GRACE < _now():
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
