"""Send a stage's inputs and output through a DVC remote, for a worker that shares no folder with the project."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import urlsplit
from zipfile import ZipFile

from er_core.errors import UserError
from er_core.runtime.extras import require


class RemoteError(OSError):
    """The remote could not be read or written."""


@contextmanager
def _on_remote() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # each kind of remote raises its own
        raise RemoteError(f"the remote failed ({type(error).__name__}: {error})") from error


@dataclass(frozen=True)
class Handover:
    """A folder on the remote for one project. It is emptied after each stage, so the remote keeps no records."""

    fs: Any
    folder: str

    @classmethod
    def at(cls, config: Any, remote: str, project: str) -> "Handover":
        from dvc.fs import get_cloud_fs

        kind, options, root = get_cloud_fs(config, name=remote)
        fs = kind(**options)
        return cls(fs, fs.join(root, "er-handover", project))

    @_on_remote()
    def send(self, name: str, root: Path, paths: Iterable[Path]) -> None:
        with TemporaryDirectory() as scratch:
            with ZipFile(file := Path(scratch, "archive"), "w", strict_timestamps=False) as archive:
                for member in (member for path in paths for member in (path, *path.rglob("*"))):
                    archive.write(member, member.relative_to(root))
            self.fs.makedirs(self.folder, exist_ok=True)
            self.fs.put_file(str(file), self.fs.join(self.folder, f"{name}.zip"))

    @_on_remote()
    def receive(self, name: str, root: Path) -> None:
        with TemporaryDirectory() as scratch:
            self.fs.get_file(self.fs.join(self.folder, f"{name}.zip"), file := str(Path(scratch, "archive")))
            # Unlike a tar file on Python before 3.11.4, a zip file cannot unpack outside `root`, or make a link.
            with ZipFile(file) as archive:
                archive.extractall(root)

    @_on_remote()
    def clear(self) -> None:
        if self.fs.exists(self.folder):
            self.fs.remove(self.folder, recursive=True)


def address_of(config: Any, remote: str) -> dict[str, str]:
    """The remote's name and where it is, which is all that a worker is sent. The worker has its own credentials."""
    if not (options := config["remote"].get(remote.lower())):
        raise UserError(f"gpu.remote: the project has no DVC remote {remote!r}. `dvc remote add {remote} URL` adds it.")
    place = {key: options[key] for key in ("url", "endpointurl", "region") if key in options}
    if any(urlsplit(value).password for value in place.values()):
        raise UserError(
            f"gpu.remote: the URL of {remote!r} holds a password. Give it with `dvc remote modify --local`."
        )
    _check_installed(place["url"])
    return {"name": remote.lower(), **place}


def workers_config(address: dict[str, str]) -> Any:
    from dvc.config import Config

    options = {key: value for key, value in address.items() if key != "name"}
    options |= Config()["remote"].get(address["name"], {})
    _check_installed(options["url"])
    return {"remote": {address["name"]: options}}


def _check_installed(url: str) -> None:
    if urlsplit(url).scheme == "s3":
        require({"s3": "An s3:// remote"})
