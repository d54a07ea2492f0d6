"""Where a project's MLflow store is, and models that are named by a registry URI."""

import os
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import quote, unquote, urlsplit

from er_core.errors import UserError
from er_core.project.folder import Project
from er_core.project.relocation import database, relocate
from er_core.runtime import store
from er_core.runtime.privacy import switch_telemetry_off

SCHEME = "models:/"
DEFAULTS = {
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "4",  # half a minute. MLflow's own seven take four, in silence
    "MLFLOW_LOGGING_LEVEL": "ERROR",
    "MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR": "false",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
}


def local_uri(project: Project) -> str:
    return f"sqlite:///{quote(database(project).as_posix())}"


def tracking_uri(project: Project) -> str:
    return os.environ.get("MLFLOW_TRACKING_URI") or local_uri(project)


def model_name(project: Project) -> str:
    """The folder's name, without the characters that are special in a URI."""
    return re.sub(r"[^\w.-]+", "-", project.root.resolve().name).strip("-.") or "project"


def server_address(project: Project) -> str | None:
    """The address of the MLflow server, without any password in it. None where the store is a database."""
    url = urlsplit(tracking_uri(project))
    return (
        f"{url.scheme}://{url.netloc.rpartition('@')[2]}{url.path.rstrip('/')}"
        if url.scheme in ("http", "https")
        else None
    )


def quieten_mlflow() -> None:
    """Call this before MLflow is imported."""
    switch_telemetry_off()
    for name, value in DEFAULTS.items():
        os.environ.setdefault(name, value)


def open_store(project: Project) -> None:
    """Import MLflow, and create the project's own store if that is the one in use."""
    with mlflow_client(project, "MLflow cannot open the project's store") as client:
        if client.tracking_uri == local_uri(project):
            client.search_registered_models(max_results=1)


@contextmanager
def mlflow_client(project: Project, trouble: str) -> Iterator[Any]:
    """An MLflow client. Its errors are prefixed with `trouble`, and stripped of the URI, which may hold a password."""
    quieten_mlflow()
    import mlflow
    from mlflow.exceptions import MlflowException

    uri, given = tracking_uri(project), os.environ.get("MLFLOW_TRACKING_URI")
    if not given:
        project["tracking"].mkdir(exist_ok=True)
    relocate(project)
    # The variable may name the store of another project, which may have moved too.
    if (url := urlsplit(uri)).scheme == "sqlite":
        other = Project(Path(unquote(url.path[1:])).parent.parent)
        if other.exists():
            relocate(other)
    try:
        with warnings.catch_warnings(action="ignore"):
            mlflow.set_tracking_uri(uri)
            os.environ["MLFLOW_TRACKING_URI"] = uri
            yield mlflow.MlflowClient()
    except MlflowException as error:
        raise OSError(f"{trouble}: {str(error).replace(uri, 'MLFLOW_TRACKING_URI')}") from None
    finally:
        # This restores the variable too, which the next project in this process would take for the user's.
        mlflow.set_tracking_uri(given)  # type: ignore[arg-type]


@contextmanager
def model_folder(project: Project, model: str) -> Iterator[Path]:
    """The folder that `model` names or, for `models:/NAME@ALIAS` and `models:/NAME/VERSION`, a copy of that model."""
    if not model.startswith(SCHEME):
        yield project.locate(model)
        return
    if tracking_uri(project) == local_uri(project) and not database(project).exists():
        raise UserError(f"{model}: {project.root} has no registry. Set MLFLOW_TRACKING_URI to the one with this model.")
    with TemporaryDirectory() as folder:
        with mlflow_client(project, f"{model} could not be fetched") as client:
            from mlflow.artifacts import download_artifacts
            from mlflow.exceptions import MlflowException

            try:
                download_artifacts(model, dst_path=folder, tracking_uri=client.tracking_uri)
            except MlflowException as error:
                if error.error_code == "INTERNAL_ERROR":
                    raise
                raise UserError(f"{model}: {error.message} Check the name, and MLFLOW_TRACKING_URI.") from None
        if not (saved := next(Path(folder).rglob(store.INDEX), None)):
            raise UserError(f"{model} is not a model that `er run` registered. Name another.")
        yield saved.parent
