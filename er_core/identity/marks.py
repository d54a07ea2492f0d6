"""A mark is what a label remembers of one record. It is stored encrypted, because a hash of a cell can be guessed."""

import re
import struct
from base64 import b64decode, b64encode
from dataclasses import dataclass

import numpy as np
import polars as pl
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESSIV

from er_core.identity.rows import BLANK, Rows

_HEAD = struct.Struct("<QQH")


@dataclass(frozen=True)
class Mark:
    """A record's `key` in the ledger, and its `id`, `hash` and `cells` as in `Rows`. `shown` is the id beside it."""

    key: int
    id: str
    shown: str
    hash: int
    columns: tuple[int, ...]
    cells: tuple[int, ...]

    @classmethod
    def of(cls, rows: Rows, at: int, key: int) -> "Mark":
        record_id = rows.ids[at]
        return cls(key, record_id, record_id, int(rows.hashes[at]), rows.columns, tuple(rows.cells[at].tolist()))

    def encrypted(self, secret: bytes) -> str:
        hashes = struct.pack(f"<{2 * len(self.cells)}I", *self.columns, *self.cells)
        ids = f"{len(self.id)} {self.id}{self.shown}".encode()
        return "m" + encrypt(_HEAD.pack(self.key, self.hash, len(self.cells)) + hashes + ids, secret)

    @classmethod
    def decrypted(cls, text: str, secret: bytes) -> "Mark | None":
        if (data := decrypt(text[1:], secret)) is None:
            return None
        key, row_hash, width = _HEAD.unpack_from(data)
        hashes = struct.unpack_from(f"<{2 * width}I", data, _HEAD.size)
        length, _, ids = data[_HEAD.size + 8 * width :].decode().partition(" ")
        return cls(key, ids[: int(length)], ids[int(length) :], row_hash, hashes[:width], hashes[width:])

    @classmethod
    def of_format_1(cls, record_id: str, row_hash: str, fields: str | None) -> "Mark":
        """Format 1 stored the row's hash, and `column:hash` for each normalised field. It had no keys.

        Plain text has the same hash today. A date or a number may not, and then counts as a cell that was edited.
        """
        found = sorted(re.findall(r"([0-9a-f]{8}):([0-9a-f]{8})?", fields or ""))
        cells = tuple(int(cell, 16) if cell else BLANK for _, cell in found)
        return cls(0, record_id, record_id, int(row_hash, 16), tuple(int(column, 16) for column, _ in found), cells)


def is_format_1(version: str | None) -> bool:
    """Whether a row's hash stands where a later format has the version of the table."""
    return bool(re.fullmatch("[0-9a-f]{16}", version or ""))


def as_rows(marks: list[Mark]) -> Rows:
    """Marks that have the same columns."""
    cells = np.array([mark.cells for mark in marks], np.uint32).reshape(len(marks), len(marks[0].columns))
    hashes = np.array([mark.hash for mark in marks], np.uint64)
    return Rows(pl.Series([mark.id for mark in marks], dtype=pl.String), hashes, marks[0].columns, cells)


def encrypt(data: bytes, secret: bytes) -> str:
    """AES-SIV, which needs no nonce: the same mark always gives the same text, so git sees no change."""
    return b64encode(AESSIV(secret).encrypt(data, None)).decode()


def decrypt(text: str, secret: bytes) -> bytes | None:
    """None if the text was changed, or has another key."""
    try:
        return AESSIV(secret).decrypt(b64decode(text), None)
    except (InvalidTag, ValueError):
        return None
