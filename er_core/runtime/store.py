"""Dataclasses on disk as plain data: arrays as .npy, frames as Parquet and the rest as JSON. Nothing is pickled."""

import dataclasses
import io
import json
import typing
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import polars as pl
import xxhash

from er_core.errors import UserError, check_format
from er_core.runtime.migrations import migrated

FORMAT = 2
INDEX = "index.json"
_READ_ERRORS = (OSError, EOFError, ValueError, KeyError, TypeError, RecursionError, pl.exceptions.PolarsError)

T = TypeVar("T")


class Tensors(dict[str, np.ndarray]):
    """A network's weights by name. They are stored as one safetensors file, which needs the extra `deep`."""

    def to_bytes(self) -> bytes:
        import safetensors.numpy

        return safetensors.numpy.save(dict(self))

    @classmethod
    def from_bytes(cls, content: bytes) -> "Tensors":
        import safetensors.numpy

        try:
            return cls(sorted(safetensors.numpy.load(content).items()))
        except safetensors.SafetensorError as error:
            raise ValueError(error) from error


def save(value: object, folder: Path, sealed: bool = False) -> None:
    """Write a dataclass, a frame or None into a folder. Equal values give equal bytes.

    A dataclass's fields may be arrays, polars frames and series, scalars, tuples, lists, dicts and other dataclasses.
    `sealed` adds a checksum, so that `load` notices if the files were damaged or changed.
    """
    folder.mkdir(parents=True, exist_ok=True)
    tree = _write(value, folder, ())
    (folder / INDEX).write_bytes(_index(tree, **{"checksum": _checksum(tree, folder)} if sealed else {}))


def load(cls: type[T], folder: Path, *others: type, mapped: bool = False) -> T:
    """Read what `save` wrote. The only classes built are those that the annotations of `cls` and `others` lead to.

    `mapped` arrays are read from their files only as they are used, and changing one does not change its file.
    """
    try:
        index = json.loads((folder / INDEX).read_bytes())
        check_format(folder, index["format"], FORMAT)
        if "checksum" in index and index["checksum"] != _checksum(index["value"], folder):
            raise ValueError("its files have changed since it was saved")
        tree = migrated(index["value"], index["format"], folder)
        classes: dict[str, type] = {}
        for each in (cls, *others):
            _classes(each, classes)
        value = _read(tree, folder, classes, mapped)
        if not isinstance(value, cls):
            raise TypeError(f"it holds a {type(value).__name__}")
    except _READ_ERRORS as error:
        raise UserError(
            f"{folder} does not hold a saved {cls.__name__.lower()} ({error}). Check the path, or copy it again."
        ) from error
    return value


def holds_none(folder: Path) -> bool:
    """Whether the saved value is None. Unlike `load`, this needs no import of the expected class."""
    return (folder / INDEX).is_file() and (folder / INDEX).read_bytes().split()[-3:] == [b'"value":', b"null", b"}"]


def is_sealed(folder: Path) -> bool:
    """Whether the folder holds a value that was saved with a checksum."""
    text = (folder / INDEX).read_bytes() if (folder / INDEX).is_file() else b""
    return all(key in text for key in (b'"format":', b'"value":', b'"checksum":'))


def _index(tree: Any, **more: str) -> bytes:
    return json.dumps({"format": FORMAT, "value": tree, **more}, indent=1).encode() + b"\n"


def _checksum(tree: Any, folder: Path) -> str:
    """Hash the index's content and the data files. The index's bytes will not do: git may change its line ends."""
    hasher = xxhash.xxh3_128(json.dumps(tree).encode())
    for file in _files(tree):
        hasher.update((folder / Path(file).name).read_bytes())
    return hasher.hexdigest()


def _files(node: Any) -> Iterator[str]:
    match node:
        case {"array": str(file)} | {"tensors": str(file)} | {"frame": str(file)} | {"series": str(file)}:
            yield file
        case list() | dict():
            for item in node.values() if isinstance(node, dict) else node:
                yield from _files(item)


def _write(value: Any, folder: Path, path: tuple[object, ...]) -> Any:
    stem = ".".join(map(str, path)) or "value"
    match value:
        case np.ndarray():
            np.save(folder / f"{stem}.npy", value, allow_pickle=False)
            return {"array": f"{stem}.npy"}
        case pl.DataFrame() | pl.Series():
            # Row groups follow a frame's chunks, which are an accident of how it was made.
            pl.DataFrame(value).rechunk().write_parquet(data := io.BytesIO(), compression="lz4", statistics=False)
            (folder / f"{stem}.parquet").write_bytes(data.getbuffer())  # polars reports a full disk as a damaged file
            if isinstance(value, pl.Series):
                return {"series": f"{stem}.parquet", "name": value.name}
            return {"frame": f"{stem}.parquet"}
        case np.generic():
            return {"scalar": value.item(), "dtype": value.dtype.name}
        case None | bool() | int() | float() | str():
            return value
        case tuple():
            return [_write(item, folder, (*path, at)) for at, item in enumerate(value)]
        case list():
            return {"list": _write(tuple(value), folder, path)}
        case Tensors():
            (folder / f"{stem}.safetensors").write_bytes(value.to_bytes())
            return {"tensors": f"{stem}.safetensors"}
        case dict():
            return {"dict": _write(tuple(value.items()), folder, path)}
    if not dataclasses.is_dataclass(value):
        raise TypeError(f"{stem} is a {type(value).__name__}, which cannot be stored")
    names = [field.name for field in dataclasses.fields(value) if field.init]
    fields = {name: _write(getattr(value, name), folder, (*path, name)) for name in names}
    return {"class": type(value).__name__, "fields": fields}


def _read(node: Any, folder: Path, classes: dict[str, type], mapped: bool = False) -> Any:
    match node:
        case list():
            return tuple(_read(item, folder, classes, mapped) for item in node)
        case {"array": file}:
            return np.asarray(np.load(folder / Path(file).name, "c" if mapped else None, allow_pickle=False))
        case {"tensors": file}:
            return Tensors.from_bytes((folder / Path(file).name).read_bytes())
        case {"frame": file}:
            return pl.read_parquet(folder / Path(file).name, glob=False, hive_partitioning=False).rechunk()
        case {"series": file, "name": name}:
            return _read({"frame": file}, folder, classes).to_series().alias(name)
        case {"scalar": value, "dtype": dtype}:
            return np.dtype(dtype).type(value)
        case {"list": items}:
            return list(_read(items, folder, classes, mapped))
        case {"dict": items}:
            return dict(_read(items, folder, classes, mapped))
        case {"class": name, "fields": fields}:
            return classes[name](**{key: _read(item, folder, classes, mapped) for key, item in fields.items()})
    return node


def _classes(annotation: Any, found: dict[str, type]) -> dict[str, type]:
    """The dataclasses that an annotation mentions, at any depth, by name."""
    inner = typing.get_args(annotation)
    if isinstance(annotation, type) and dataclasses.is_dataclass(annotation) and annotation.__name__ not in found:
        found[annotation.__name__] = annotation
        inner = tuple(typing.get_type_hints(annotation).values())
    for each in inner:
        _classes(each, found)
    return found
