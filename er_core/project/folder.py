"""Where everything in a project lives."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from er_core.errors import UserError

log = logging.getLogger(__name__)

PLACES = {
    "params": "params.yaml",
    "pipeline": "dvc.yaml",
    "expectations": "expectations.yaml",
    "tables": "data/tables",
    "labels": "data/labels.csv",
    "audit": "data/audit",
    "versions": "data/versions",
    "issued": "data/entity-ids.json",
    "owner": "data/database-owner",
    "truth": "data/truth",
    "model": "data/model",
    "sources": "data/sources",
    "vectors": "data/vectors",
    "synonyms": "data/synonyms",
    "questions": "data/questions.csv",
    "work": "work",
    "handed": "work/.handed",
    "publish": "results",
    "state": "state",
    "history": "state/entities",
    "ledgers": "state/ledgers",
    "label_copies": "state/labels",
    "published": "state/published.json",
    "installed": "state/code",
    "refusal": "state/refusal.json",
    "warnings": "state/warnings.json",
    "last_good": "state/last-good.json",
    "status": "state/status.json",
    "schedule": "state/schedule.json",
    "lookup_token": "state/lookup-token",
    "cache": "cache",
    "tracking": "tracking",
    "password": "tracking/password",
    "runs": "tracking/runs",
}


def place(name: str) -> str:
    """The path, within a project, of one of `PLACES` or of a stage's output."""
    return PLACES.get(name, f"{PLACES['work']}/{name}")


@dataclass(frozen=True)
class Project:
    root: Path

    def __getitem__(self, name: str) -> Path:
        return self.root / place(name)

    def exists(self) -> bool:
        return self["params"].is_file()

    def locate(self, path: str) -> Path:
        """Where a path in the settings leads. `env:NAME` names a variable, and not a file."""
        if path.startswith("env:"):
            return Path(path)
        return self.root / (Path(path).expanduser() if path.startswith("~/") else path)

    def check_exists(self) -> None:
        if not self.exists():
            raise UserError(f"{self.root} is not a project: it has no params.yaml. `er link` and `er dedupe` make one.")

    def check_free(self) -> None:
        """Refuse a folder for a new project if it already has a file or folder that er would write."""
        if self.root.exists() and not self.root.is_dir():
            raise UserError(f"{self.root} is a file. Name a folder for the project.")
        if taken := [path for path in (*PLACES.values(), ".dvc") if (self.root / path).exists()]:
            raise UserError(
                f"{self.root} is not an er project, and has its own {', '.join(taken)}. Name another folder."
            )

    def holds(self, file: Path) -> str | None:
        """The one of `PLACES` that the file lies in, if any."""
        return next(
            (path for path in PLACES.values() if file.resolve().is_relative_to((self.root / path).resolve())), None
        )

    def check_outside(self, source: Path) -> None:
        """Refuse an input that lies where a run would replace it."""
        if path := self.holds(source):
            raise UserError(f"{source} is in the project's {path}, which er rewrites. Move it somewhere else.")

    def is_writable(self) -> bool:
        return os.access(self["state"] if self["state"].exists() else self.root, os.W_OK)

    def is_locked(self, what: str) -> bool:
        """Whether a process holds the lock of `what`. This works in a folder that is read-only too."""
        from filelock import FileLock, Timeout

        if not (file := self["state"] / f"{what}.lock").exists():
            return False
        try:
            if os.name == "posix":  # filelock would open the file for writing
                import fcntl

                with file.open("rb") as handle:
                    fcntl.flock(handle, fcntl.LOCK_SH | fcntl.LOCK_NB)
            else:
                FileLock(file).acquire(blocking=False).lock.release()
        except (Timeout, BlockingIOError):
            return True
        return False

    @contextmanager
    def locked(self, what: str = "run") -> Iterator[None]:
        """Wait for other processes to finish with `what`. The system frees the lock of a process that dies.

        A thread that holds a lock may take it again.
        """
        from filelock import FileLock, Timeout

        if self.root.exists() and not self.is_writable():
            raise UserError(f"{self.root} is read-only. Make it writable, or work on a copy of it.")
        lock = FileLock(self["state"].resolve() / f"{what}.lock", is_singleton=True)
        try:
            lock.acquire(timeout=1)
        except Timeout:
            log.info("Waiting for another er process that is working on %s", self.root)
            lock.acquire()
        try:
            yield
        finally:
            lock.release()
