"""The files that let a clone of a project read its labels' marks, though the table has changed since.

The marks of one version of a table are encrypted with a hash of that whole table. That version's file holds the same
key many times over, each time encrypted with a few of the table's rows, which MinHash chooses. Whoever has a similar
table has one of those sets of rows. Whoever has only the repository would have to guess several whole rows at once.
"""

import hashlib
import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations, islice
from pathlib import Path

import numpy as np

from er_core.errors import check_format
from er_core.identity.ledger import Ledger, version_of
from er_core.identity.marks import Mark, decrypt, encrypt
from er_core.identity.rows import Rows, hash_of_each_row, mixed
from er_core.runtime.files import write_file

FORMAT = 2
_LOCKS, _ROWS_IN_A_LOCK = 64, 4
_ROWS_TRIED = 12  # for each lock, so that it still opens when the table has grown threefold
_FEWEST_OPEN = 4  # when the table opens fewer of a file's locks, it gets a new file
_ROWS_RANKED = 4096
_SAMPLE = 64


@dataclass(frozen=True)
class VersionFile:
    """`locks` are made from `columns`, of the `rows` that the table had. `contents` is encrypted with the secret."""

    version: str
    rows: int
    size: int
    columns: list[int]
    locks: list[str]
    contents: str

    def unlocked(self, rows: Rows, times: int = 1) -> bytes | None:
        """The version's secret, if these rows open that many of the locks."""
        return next(islice(self._openings(rows), times - 1, None), None)

    def opened(self, secret: bytes) -> tuple[dict[str, str], list[Mark]]:
        """The secrets of earlier versions, and a sample of the table by which to judge how it has changed."""
        contents = json.loads(decrypt(self.contents, secret) or '{"secrets": {}, "sample": []}')
        return contents["secrets"], [mark for text in contents["sample"] if (mark := Mark.decrypted(text, secret))]

    def _openings(self, rows: Rows) -> Iterator[bytes]:
        if not set(self.columns) <= set(rows.columns):
            return
        for number, lowest in enumerate(_lowest_rows(rows, self.columns, self.rows)):
            lock = bytes.fromhex(self.locks[number])
            tries = (_masked(lock, self.version, number, chosen) for chosen in combinations(lowest, self.size))
            yield from islice((secret for secret in tries if version_of(secret) == self.version), 1)


def read_version_files(folder: Path) -> dict[str, VersionFile]:
    """By version. A damaged file is left out, since the project's own ledger usually makes it needless."""
    files = {}
    for file in sorted(folder.glob("v*.json")):
        try:
            fields = json.loads(file.read_bytes())
            check_format(file, fields.pop("format"), FORMAT)
            files[file.stem] = VersionFile(**fields)
        except (ValueError, KeyError, TypeError, AttributeError):
            continue
    return files


def renewed_version_file(
    folder: Path, ledger: Ledger, needed: Mapping[str, str], files: Mapping[str, VersionFile]
) -> VersionFile | None:
    """Write the file of the ledger's version, unless one of `files` yields the `needed` secrets to its rows."""
    if not needed:
        return None
    names = [ledger.version] if ledger.version in needed else reversed(ledger.secrets)
    for file in (files[name] for name in names if name in files):
        passed_on = file.opened(bytes.fromhex(ledger.secrets[file.version]))[0]
        if needed.keys() <= {file.version, *passed_on} and (
            file.version == ledger.version or file.unlocked(ledger.rows, _FEWEST_OPEN)
        ):
            return None
    return _written(folder, ledger, {version: key for version, key in needed.items() if version != ledger.version})


def _written(folder: Path, ledger: Ledger, earlier: Mapping[str, str]) -> VersionFile:
    rows, secret = ledger.rows, bytes.fromhex(ledger.secrets[ledger.version])
    columns = sorted(set(rows.columns) - {*ledger.unused, *ledger.volatile}) or list(rows.columns)
    chosen = [lowest[:_ROWS_IN_A_LOCK] for lowest in _lowest_rows(rows, columns, len(rows))]
    size = min(map(len, chosen))
    sample = [Mark.of(rows, int(at), 0).encrypted(secret) for at in rows.sample(_SAMPLE)]
    contents = json.dumps({"secrets": dict(sorted(earlier.items())), "sample": sample}).encode()
    locks = [_masked(secret, ledger.version, number, tuple(each)).hex() for number, each in enumerate(chosen)]
    file = VersionFile(ledger.version, len(rows), size, columns, locks, encrypt(contents, secret))
    write_file(folder / f"{ledger.version}.json", json.dumps({"format": FORMAT} | vars(file), indent=0) + "\n")
    return file


def _lowest_rows(rows: Rows, columns: list[int], count: int) -> Iterator[list[bytes]]:
    """For each lock, the cells of the distinct rows that have the lowest hashes. Each lock hashes them its own way."""
    cells = rows.cells[:, [rows.columns.index(column) for column in columns]]
    hashes = hash_of_each_row(cells)
    # A large table's rows are first thinned by their hashes, unless it has too few distinct ones for that.
    few = np.flatnonzero(hashes <= np.uint64(min(2**64 - 1, 2**64 * _ROWS_RANKED // count)))
    if len(np.unique(hashes[few])) < _ROWS_TRIED:
        few = np.arange(len(hashes))
    distinct, first = np.unique(hashes[few], return_index=True)
    for salt in mixed(np.arange(1, _LOCKS + 1, dtype=np.uint64)):
        lowest = few[first[np.argsort(mixed(distinct ^ salt))[:_ROWS_TRIED]]]
        yield [row.astype("<u4").tobytes() for row in cells[lowest]]


def _masked(value: bytes, version: str, number: int, rows: tuple[bytes, ...]) -> bytes:
    """The value XOR a hash of the rows. Doing that twice gives the value back."""
    mask = hashlib.sha256(f"{version} {number} ".encode() + b"".join(rows)).digest()
    return (int.from_bytes(value) ^ int.from_bytes(mask)).to_bytes(len(mask))
