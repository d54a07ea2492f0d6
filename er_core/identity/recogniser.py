"""From marks to the rows that those records are today."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from er_core.identity.follow import Search
from er_core.identity.ledger import Ledger
from er_core.identity.marks import Mark, as_rows, is_format_1
from er_core.identity.version_files import VersionFile, read_version_files

End = tuple[str, str, str | None, str | None]
"""One end of a label, as stored: the name of its table, an id, the table's version then, and the encrypted mark."""


@dataclass(frozen=True)
class Place:
    """Where a marked record is: its `table`, and its `row` there, or -1. A `doubtful` row could be a look-alike."""

    mark: Mark
    table: str
    row: int = -1
    doubtful: bool = False


class Recogniser:
    """A mark is found by its key in the ledgers or, if another copy of the project made it, by its hashes.

    `folder` holds the project's version files, and `foreign` has any other project's. The `ignored` columns are no
    evidence.
    """

    def __init__(
        self, ledgers: Mapping[str, Ledger], folder: Path | None = None, ignored: Collection[str] = ()
    ) -> None:
        self.ledgers, self.folder, self.ignored = dict(ledgers), folder, ignored
        self.foreign: dict[str, VersionFile] = {}
        self.secrets = {version: key for ledger in ledgers.values() for version, key in ledger.secrets.items()}
        self._places: dict[End, Place | None] = {}
        self._tried: set[str] = set()

    @property
    def several(self) -> bool:
        """Whether the tables have short names, so that a record is `NAME:ID`."""
        return any(ledger.short_name for ledger in self.ledgers.values())

    @property
    def linking(self) -> bool:
        return len(self.ledgers) == 2 and not self.several

    @cached_property
    def files(self) -> dict[str, VersionFile]:
        return read_version_files(self.folder) if self.folder else {}

    def places(self, ends: Sequence[End]) -> list[Place | None]:
        """None for an end that has no mark, or one that cannot be read."""
        marks = {end: self._opened(*end[1:]) for end in dict.fromkeys(ends) if end not in self._places}
        self._places |= dict.fromkeys(marks)
        unknown = self._by_key({end: mark for end, mark in marks.items() if mark})
        groups: dict[tuple[str, str, tuple[int, ...]], dict[End, Mark]] = defaultdict(dict)
        for end, mark in unknown.items():
            groups[end[0], "" if is_format_1(end[2]) else str(end[2]), mark.columns][end] = mark
        for (table, version, _), group in groups.items():
            self._by_hashes(table, version, group)
        return [self._places[end] for end in ends]

    def learned(self) -> dict[str, Ledger]:
        """The ledgers, with the secrets and keys that were found by other means, so that they need not be again."""
        ledgers = {}
        for table, ledger in self.ledgers.items():
            places = {end: place for end, place in self._places.items() if place and place.table == table}
            found = (place for place in places.values() if place.row >= 0 and place.mark.key and not place.doubtful)
            aliases = {place.mark.key: key for place in found if place.mark.key != (key := int(ledger.keys[place.row]))}
            secrets = {str(end[2]): self.secrets[end[2]] for end in places if end[2] in self.secrets}
            known = aliases.items() <= ledger.aliases.items() and secrets.keys() <= ledger.secrets.keys()
            more = replace(ledger, aliases=ledger.aliases | aliases, secrets=ledger.secrets | secrets)
            ledgers[table] = ledger if known else more
        return ledgers

    def _opened(self, record_id: str, version: str | None, text: str | None) -> Mark | None:
        if is_format_1(version):
            return Mark.of_format_1(record_id, str(version), text)
        return Mark.decrypted(text, secret) if version and text and (secret := self._secret(version)) else None

    def _secret(self, version: str) -> bytes | None:
        """From the ledgers, or from that version's file, or from a later one that passes it on."""
        files = {} if version in self.secrets or version[0] != "v" else self.foreign | self.files
        for name in (version, *files):
            if version not in self.secrets and name in files and name not in self._tried:
                self._tried.add(name)
                file, known = files[name], self.secrets.get(name)
                tries = (file.unlocked(ledger.rows) for ledger in self.ledgers.values())
                if secret := bytes.fromhex(known) if known else next(filter(None, tries), None):
                    self.secrets |= file.opened(secret)[0] | {name: secret.hex()}
        return bytes.fromhex(self.secrets[version]) if version in self.secrets else None

    def _by_key(self, marks: dict[End, Mark]) -> dict[End, Mark]:
        """Place the marks whose keys a ledger has, and return the others."""
        for table, ledger in self.ledgers.items():
            if not marks:
                break
            keys = np.array([ledger.aliases.get(mark.key, mark.key) for mark in marks.values()], np.uint64)
            if len(first := np.flatnonzero(keys == 0)):  # format 1: the key that the row had then
                rows = as_rows([replace(mark, columns=(), cells=()) for mark in marks.values()])
                keys[first] = rows[first].first_keys(ledger.origin)
            at = ledger.find(keys)
            known = at >= 0 if (at >= 0).all() else (at >= 0) | np.isin(keys, ledger.gone_keys)
            for (end, mark), key, row, is_known in zip(
                list(marks.items()), keys.tolist(), at.tolist(), known, strict=True
            ):
                if is_known and (mark.key or end[0] == ledger.origin):
                    self._places[end] = Place(
                        marks.pop(end) if mark.key else replace(marks.pop(end), key=key), table, row
                    )
        return marks

    def _by_hashes(self, table: str, version: str, marks: dict[End, Mark]) -> None:
        """Search for marks of one version of a table, together with its sample, which shows whether ids are stable."""
        file = (self.foreign | self.files).get(version)
        sample = file.opened(bytes.fromhex(self.secrets[version]))[1] if file else []
        columns = next(iter(marks.values())).columns
        rows = {(mark.id, mark.hash): mark for mark in (*sample, *marks.values()) if mark.columns == columns}
        before, searches = as_rows([rows[each] for each in sorted(rows)]), {}
        for name in self._own_table_first(table):
            searches[name] = search = Search(before, self.ledgers[name].present(self.ignored))
            search.find_identical()
            search.find_edited()
            if 2 * np.count_nonzero(search.at >= 0) > len(before) or not sample:
                break
        # The tables may have been swapped. It takes most of the sample to show that.
        name = name if 2 * np.count_nonzero(search.at >= 0) > len(before) else table
        if name not in searches:  # a table that is no longer one of these
            return
        found = dict(
            zip(
                sorted(rows),
                zip(searches[name].at.tolist(), searches[name].doubtful.tolist(), strict=True),
                strict=True,
            )
        )
        # Format 1 has no versions, so one row may have been marked under several ids.
        by_hash = {row_hash: place for (_, row_hash), place in found.items() if place[0] >= 0 and not version}
        for end, mark in marks.items():
            row, doubtful = found[mark.id, mark.hash]
            self._places[end] = Place(
                mark, name, *(by_hash.get(mark.hash, (-1, False)) if row < 0 else (row, doubtful))
            )

    def _own_table_first(self, table: str) -> Iterable[str]:
        return sorted(self.ledgers, key=lambda name: name != table)
