"""Point a project's own MLflow store at its present folder, after the project was moved or copied.

MLflow records each artifact by its full path, and has no API to change that. Left alone, a copy of a project would
read, and delete, the artifacts of the original.
"""

import sqlite3
from contextlib import closing
from pathlib import Path

from er_core.project.folder import Project

_PATHS = (
    ("runs", "artifact_uri"),
    ("logged_models", "artifact_location"),
    ("model_versions", "source"),
    ("model_versions", "storage_location"),
    ("experiments", "artifact_location"),
)


def database(project: Project) -> Path:
    return project["tracking"].resolve() / "mlflow.db"


def artifacts_uri(project: Project) -> str:
    return (project["tracking"].resolve() / "artifacts").as_uri()


def relocate(project: Project) -> None:
    if not database(project).exists():
        return
    here = artifacts_uri(project)
    try:
        with closing(sqlite3.connect(database(project), timeout=60)) as store, store:
            if not store.execute("select 1 from sqlite_master where name = 'logged_models'").fetchall():
                return  # MLflow is still creating it
            ours = "select distinct artifact_location from experiments where artifact_location like 'file:%/artifacts'"
            for old in {location for (location,) in store.execute(ours)} - {here}:
                for table, column in _PATHS:
                    store.execute(
                        f"update {table} set {column} = :new || substr({column}, length(:old) + 1) "
                        f"where substr({column} || '/', 1, length(:old) + 1) = :old || '/'",
                        {"old": old, "new": here},
                    )
    except sqlite3.Error as error:
        raise OSError(f"MLflow's store, {database(project)}, cannot be updated: {error}") from None
