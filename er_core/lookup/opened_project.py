"""A project's published result, ready for lookups."""

import logging
import math
import threading
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from er_core.errors import UserError, escaped
from er_core.lookup.finder import Finder
from er_core.lookup.matches import Match, match_at
from er_core.lookup.stored_fit import FOLDER, load_fit
from er_core.read.frames import Source
from er_core.read.limits import MAX_CELL, cell_too_long
from er_core.read.options import ReadOptions
from er_core.read.python_values import as_text
from er_core.read.tables import read_table
from er_core.runtime import store
from er_core.runtime.kernels import one_blas_thread
from er_core.runtime.parallel import in_batches

log = logging.getLogger(__name__)

Record = Mapping[str, Any]
_BATCH = 1000


class OpenedProject:
    """Each lookup is in the result that is published at that moment. It changes nothing, and threads may share it."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._fit = (folder if (folder / FOLDER / store.INDEX).exists() else folder / "results") / FOLDER
        self._lock = threading.Lock()
        self._opened: tuple[object, Finder] | None = None

    def lookup(self, record: Record, *, limit: int = 10, min_probability: float | None = None) -> list[Match]:
        """The entities that the record matches, the likeliest first. It may have any of the tables' columns.

        A match is as likely as the project's own must be, unless `min_probability` says otherwise.
        """
        return self.lookup_many([record], limit=limit, min_probability=min_probability)[0]

    def lookup_many(
        self, records: Iterable[Record], *, limit: int = 10, min_probability: float | None = None
    ) -> list[list[Match]]:
        """`lookup` of each record, all in one result, and much quicker than one by one."""
        return look_up(self.finder(), list(records), limit, min_probability)

    def lookup_table(self, source: Source, options: ReadOptions = ReadOptions()) -> pl.DataFrame:
        """`id`, `entity` and `probability` for each row of a file or a frame. The last two are null with no match."""
        finder, table = self.finder(), read_table(source, options)
        ids = [name for name in finder.fit.exact.id_columns if name in table.values.columns]
        if ids and not table.id_column:
            table = read_table(source, replace(options, id=ids[0]))
        names = _known_names(finder, table.values.columns, table.name)
        entity, probability = np.zeros(len(table.ids), np.int64), np.full(len(table.ids), np.nan)

        def work(batch: slice) -> None:
            found = finder.find({known: table.values[given][batch] for given, known in names.items()})
            best = (np.diff(found.new, prepend=-1) > 0) & (found.probability > finder.fit.threshold)
            entity[batch][found.new[best]] = finder.fit.entities.ids[found.entity[best]]
            probability[batch][found.new[best]] = found.probability[best]

        one_blas_thread()(in_batches)(work, len(entity), _BATCH, "Looking up")
        matched = pl.Series(probability.round(4), nan_to_null=True)
        return pl.DataFrame({"id": table.ids, "entity": pl.Series(entity).replace(0, None), "probability": matched})

    def finder(self) -> Finder:
        """That of the published result. Its files are mapped, so it stays whole when a later one replaces them."""
        if not self._opened or self._opened[0] != self._stamp():
            with self._lock:
                self._open()
        assert self._opened
        return self._opened[1]

    def _open(self) -> None:
        """A result that was replaced while its files were being opened is opened again."""
        while (stamp := self._stamp()) and not (self._opened and self._opened[0] == stamp):
            try:
                fit = load_fit(self._fit)
            except UserError:
                if stamp == self._stamp():
                    raise
            else:
                if stamp == self._stamp():
                    self._opened = stamp, Finder(fit)
        # Only Linux can exchange two folders in one step. Elsewhere there is a moment with none.
        if not self._opened:
            raise UserError(
                f"{self._folder} has no result to look up records in. "
                "Make one with `er link` or `er dedupe` or, if it is a project, run it again."
            )

    def _stamp(self) -> tuple[int, int] | None:
        try:
            status = (self._fit / store.INDEX).stat()
        except (FileNotFoundError, NotADirectoryError):
            return None
        return status.st_ino, status.st_mtime_ns


def look_up(finder: Finder, records: Sequence[Record], limit: int, min_probability: float | None) -> list[list[Match]]:
    """As `OpenedProject.lookup_many`. Records that have the same columns are looked up together."""
    if limit < 1 or not 0 <= (min_probability or 0) <= 1:
        raise UserError("Give a `limit` of at least 1, and a `min_probability` from 0 to 1.")
    least = np.nextafter(finder.fit.threshold, 1) if min_probability is None else np.float64(min_probability)
    alike: dict[tuple[str, ...], list[int]] = {}
    for place, record in enumerate(records):
        if not isinstance(record, Mapping):
            raise UserError(f"A record is a dict of values by column, and this is a {type(record).__name__}.")
        alike.setdefault(tuple(record), []).append(place)
    answers: list[list[Match]] = [[] for _ in records]
    for columns, all_places in alike.items():
        names = _known_names(finder, columns, "The record")
        for places in (all_places[start : start + _BATCH] for start in range(0, len(all_places), _BATCH)):
            found = finder.find({to: _column(name, [records[at][name] for at in places]) for name, to in names.items()})
            for at in np.flatnonzero(found.probability >= least).tolist():
                if len(answer := answers[places[found.new[at]]]) < limit:
                    answer.append(match_at(finder, found, at))
    return answers


def _known_names(finder: Finder, given: Sequence[str], what: str) -> dict[str, str]:
    """The tables' name for each of the given columns that they have. Case and outer spaces do not count."""
    exact, names = finder.fit.exact, dict[str, str]()
    for name in given:
        known = name if name in exact.names else exact.plain_names.get(str(name).strip().casefold())
        if known and known not in names.values() and (known == name or known not in given):
            names[name] = known
    if not exact.used.intersection(names.values()):
        raise UserError(f"{what} has none of the columns that are matched on: {', '.join(sorted(exact.used))}.")
    if unknown := [str(name) for name in given if name not in names and name != "id"]:
        _warn_of(", ".join(unknown)[:200])
    return names


@lru_cache(100)
def _warn_of(columns: str) -> None:
    log.warning("These columns are not in the project's tables, and are left out: %s", escaped(columns))


def _column(name: str, values: Sequence[Any]) -> pl.Series:
    texts = [None if v is None or (isinstance(v, float) and math.isnan(v)) else as_text(v) for v in values]
    if any(text and len(text) > MAX_CELL for text in texts):
        raise cell_too_long(f"The record's {name!r}")
    try:
        return pl.Series(texts, dtype=pl.String)
    except UnicodeError:
        raise UserError(f"The record's {name!r} is not valid Unicode. Decode it again.") from None
