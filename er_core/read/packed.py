"""Compressed files and zip archives."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
import zlib
from pathlib import PurePosixPath
from typing import IO, Any, NamedTuple

from er_core.errors import UserError
from er_core.read.limits import check_expansion

_COMPRESSED: dict[bytes, tuple[str, Any]] = {
    rb"\x1f\x8b": ("gzip", gzip),
    rb"BZh[1-9]1AY&SY": ("bzip2", bz2),
    rb"\xfd7zXZ\0": ("xz", lzma),
}
_DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)
_NOT_A_TABLE = re.compile(r"(?i)(?:^|/)(?:__MACOSX/|\.|~\$|readme|licen[cs]e|thumbs\.db$)|/$")


class Unpacked(NamedTuple):
    """A file's content and own name, and the user's `--sheet` unless that chose the file from an archive."""

    data: bytes
    file_name: str
    sheet: str | None


def unpack(name: str, file: Unpacked) -> Unpacked:
    """What is inside a compressed file or a zip archive, or the file itself if it is neither."""
    size = len(file.data)
    file = _decompressed(name, file, size)
    if file.data.startswith(b"PK\x03\x04"):
        file = _decompressed(name, _unzipped(name, file, size), size)
    return file


def _decompressed(name: str, file: Unpacked, size: int) -> Unpacked:
    for signature, (kind, library) in _COMPRESSED.items():
        if re.match(signature, file.data):
            try:
                data = _read_within_limit(name, library.open(io.BytesIO(file.data)), size)
            except _DAMAGE:
                raise UserError(f"{name} is a damaged {kind} file. Copy or export it again.") from None
            return Unpacked(data, re.sub(r"(?i)\.(gz|bz2|xz)$", "", file.file_name), file.sheet)
    return file


def _unzipped(name: str, file: Unpacked, size: int) -> Unpacked:
    """A workbook is a zip archive too, and is left as it is."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(file.data))
        if {"[Content_Types].xml", "mimetype", "xl/workbook.xml"} & set(archive.namelist()):
            return file
        members = [member for member in archive.namelist() if not _NOT_A_TABLE.search(member)]
        chosen = [member for member in members if file.sheet in (member, PurePosixPath(member).name)]
        if not members:
            raise UserError(f"{name} is a zip archive with no table in it.")
        if len(chosen or members) > 1:
            raise UserError(f"{name} holds several files. Give --sheet one of: {', '.join(members)}.")
        member = (chosen or members)[0]
        return Unpacked(_read_within_limit(name, archive.open(member), size), member, None if chosen else file.sheet)
    except (*_DAMAGE, RuntimeError):  # a password, or a method of compression that Python lacks
        raise UserError(
            f"{name} is not a workbook or a zip archive that can be opened. "
            "Copy it again, or unpack it yourself if it has a password."
        ) from None


def _read_within_limit(name: str, file: IO[bytes], size: int) -> bytes:
    data = io.BytesIO()
    while data.write(file.read(2**24)):
        check_expansion(name, size, data.tell())
    return data.getvalue()
