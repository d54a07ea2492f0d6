"""A table's rows as hashes. Labels and entity ids are stored with these, so nothing here may change in any release."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from xxhash import xxh32_intdigest

from er_core.core.arrays import Bools, Bytes, Floats, Ints, signed
from er_core.core.records import Table
from er_core.read.hashes import hash_rows, trimmed
from er_core.runtime.kernels import kernel
from er_core.runtime.parallel import in_batches

BLANK = 0
_BATCH = 100_000


@dataclass(frozen=True, eq=False)
class Rows:
    """`hashes` has each row's exact hash. `cells` has a hash of each folded cell, or `BLANK`, under `columns`.

    A column is known by the hash of its name.
    """

    ids: pl.Series
    hashes: Ints
    columns: tuple[int, ...]
    cells: Ints

    @classmethod
    def of(cls, table: Table, hashes: Ints | None = None) -> "Rows":
        """`hashes` are those of the rows, where the caller has them already."""
        by_column = {column_hash(values.name): values for values in table.values}
        columns = tuple(sorted(by_column))
        cells = np.column_stack([hash_cells(by_column[column]) for column in columns])
        return cls(table.ids, hash_rows(trimmed(table.values)) if hashes is None else hashes, columns, cells)

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, which: Ints | Bools) -> "Rows":
        at = np.flatnonzero(which) if which.dtype == np.bool_ else which
        return Rows(self.ids.gather(at), self.hashes[at], self.columns, self.cells[at])

    @property
    def has_own_ids(self) -> bool:
        """False where the ids were made from the rows' hashes. Those change with every edit."""
        return not self.ids[0].startswith(f"{self.hashes[0]:016x}-")

    def followed_by(self, other: "Rows") -> "Rows":
        """These rows and then the others, which have the same columns."""
        hashes, cells = np.append(self.hashes, other.hashes), np.vstack([self.cells, other.cells])
        return Rows(pl.concat([self.ids, other.ids]), hashes, self.columns, cells)

    def sample(self, count: int) -> Ints:
        """The positions of up to `count` rows, chosen by their content alone."""
        lowest = np.argpartition(self.hashes, count)[:count] if len(self) > count else np.arange(len(self))
        return lowest[np.argsort(self.hashes[lowest], kind="stable")]

    def first_keys(self, table: str) -> Ints:
        """The key that each row gets if it is new: a hash of its content, its id and the name of its table."""
        ids = hash_cells(self.ids.cast(pl.Binary).bin.encode("hex")).astype(np.uint64)  # as hex, so it is not folded
        return mixed(self.hashes + mixed(ids | np.uint64(column_hash(table) << 32)))

    def count(self, place: int, values: Ints) -> Ints:
        """How many rows have each of these values in the column at that place."""
        if place not in self._sorted:
            self._sorted[place] = np.unique(self.cells[:, place], return_counts=True)
        distinct, counts = self._sorted[place]
        at = np.searchsorted(distinct, values).clip(max=len(distinct) - 1)
        return np.where(distinct[at] == values, counts[at], 0)

    def information(self, places: Ints, cells: Ints) -> Floats:
        """How much each cell says about which of these rows it is from, in nats. A rarer value says more."""
        counts = np.column_stack([self.count(place, cells[:, n]) for n, place in enumerate(places)])
        return (np.log((len(self) + 1) / counts.clip(min=1)) * (cells != BLANK)).astype(np.float32)

    @cached_property
    def _sorted(self) -> dict[int, tuple[Ints, Ints]]:
        return {}


def column_hash(name: str) -> int:
    return xxh32_intdigest(name.encode())


def from_hex(hashes: pl.Series) -> Ints:
    return np.frombuffer(bytes.fromhex(hashes.str.join("").item()), ">u8").astype(np.uint64)


def mixed(values: Ints) -> Ints:
    """The finaliser of SplitMix64, which maps 64 bits one to one."""
    values = (values ^ values >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    values = (values ^ values >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return values ^ values >> np.uint64(31)


def hash_of_each_row(cells: Ints) -> Ints:
    hashes: Ints = np.zeros(len(cells), np.uint64)
    for column in cells.T:
        hashes = mixed(hashes + column + np.uint64(1))
    return hashes


def folded(values: pl.Series) -> pl.Series:
    """Each value's words in lower case, without accents or apostrophes, joined by single spaces."""
    plain = values.alias("").fill_null("").str.normalize("NFKD").str.to_lowercase()
    return (
        plain.str.replace_all(r"[\u0300-\u036f'’]", "").str.replace_all(r"[^\p{L}\p{N}\p{M}]+", " ").str.strip_chars()
    )


def hash_cells(values: pl.Series) -> Ints:
    """XXH32 of each `folded` value, or `BLANK`. The kernel folds plain ASCII itself, which is most cells."""
    values, hashes = values.alias("").fill_null(""), np.empty(len(values), np.uint32)

    def hash_batch(batch: slice) -> None:
        part = values[batch]
        if len(other := (part.str.len_bytes() != part.str.len_chars()).arg_true()):
            part = part.clone().scatter(other, folded(part.gather(other)))
        text = np.frombuffer(part.str.join("").cast(pl.Binary).item(), np.uint8)
        lengths = part.str.len_bytes().to_numpy().astype(np.int64)
        _fold_and_hash(text, lengths, np.empty(lengths.max(initial=0), np.uint8), hashes[batch])

    in_batches(hash_batch, len(values), _BATCH)
    return hashes


@kernel
def _fold_and_hash(text: Bytes, lengths: Ints, word: Bytes, hashes: Ints) -> None:
    start = 0
    for cell in range(len(lengths)):
        size, gap = 0, False
        for at in range(start, start + lengths[cell]):
            byte = text[at] + 32 if 65 <= text[at] <= 90 else text[at] + 0
            if byte >= 128 or 97 <= byte <= 122 or 48 <= byte <= 57:
                if gap and size:
                    word[size] = 32
                    size += 1
                word[size] = byte
                size, gap = size + 1, False
            elif byte != 39:  # an apostrophe
                gap = True
        hashes[cell] = _xxh32(word, size) if size else BLANK
        start += lengths[cell]


_P1, _P2, _P3, _P4, _P5, _MASK = 2654435761, 2246822519, 3266489917, 668265263, 374761393, 0xFFFFFFFF


@kernel
def _rotated(value: int, bits: int) -> int:
    value &= _MASK
    return (value << bits | value >> (32 - bits)) & _MASK


@kernel
def _lane(data: Bytes, at: int) -> int:
    return signed(data[at]) | signed(data[at + 1]) << 8 | signed(data[at + 2]) << 16 | signed(data[at + 3]) << 24


@kernel
def _xxh32(data: Bytes, size: int) -> int:
    """XXH32 with the seed 0. The library's would cost a Python call for each cell."""
    state, at = _P5, size - size % 16
    if at:
        state = 0
        for lane, (start, bits) in enumerate(((_P1 + _P2, 1), (_P2, 7), (0, 12), (-_P1, 18))):
            for stripe in range(4 * lane, at, 16):
                start = _rotated(start + _lane(data, stripe) * _P2, 13) * _P1
            state += _rotated(start, bits)
    state += size
    while at + 4 <= size:
        state, at = _rotated(state + _lane(data, at) * _P3, 17) * _P4, at + 4
    for rest in range(at, size):
        state = _rotated(state + signed(data[rest]) * _P5, 11) * _P1
    state &= _MASK
    state = (state ^ state >> 15) * _P2 & _MASK
    state = (state ^ state >> 13) * _P3 & _MASK
    return state ^ state >> 16
