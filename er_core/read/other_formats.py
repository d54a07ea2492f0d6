"""Formats that are not read. Each is refused by name, since as delimited text it would give nonsense."""

import re

from er_core.errors import UserError

_EXPORT = "Export the table as CSV, Excel, Parquet or JSON."
_UNPACK = "Unpack it, and give the table."
_SAVE = "Open it in a spreadsheet, and save it as .xlsx or CSV."

_BINARY = {
    rb"%PDF-": ("a PDF document", _EXPORT),
    rb"7z\xbc\xaf": ("a 7z archive", _UNPACK),
    rb"Rar!\x1a": ("a RAR archive", _UNPACK),
    rb".{257}ustar[\0 ][0 ][0\0]": ("a tar archive", _UNPACK),
    rb"\x28\xb5\x2f\xfd": ("a Zstandard file", _UNPACK),
    rb"ARROW1\0": ("an Arrow (Feather) file", _EXPORT),
    rb"Obj\x01": ("an Avro file", _EXPORT),
    rb"ORC[\x00-\x08\x0b-\x1f]": ("an ORC file", _EXPORT),
    rb"\x80[\x02-\x05]": ("a Python pickle", _EXPORT),
    rb"\$FL[23]@": ("an SPSS file", _EXPORT),
    rb"<stata_dta>": ("a Stata file", _EXPORT),
    rb"\0{12}\xc2\xea\x81\x60": ("a SAS file", _EXPORT),
    rb".{4}Standard (?:Jet|ACE) DB": ("an Access database", _EXPORT),
    rb".{8}DUCK.\0": ("a DuckDB database", _EXPORT),
    rb"\x89PNG|\xff\xd8\xff": ("an image", _EXPORT),
}
_TEXT = {
    r"<\?xml.*urn:schemas-microsoft-com:office:spreadsheet": ("an XML spreadsheet", _SAVE),
    r"(?=<).*<(?:!doctype html|html|table)[\s>].*": ("HTML", _SAVE),
    r"MIME-Version:": ("a web archive (MHTML)", _SAVE),
    r"<\?xml|<!--|<!doctype|<([\w:.-]+)(?:\s[^<>]*)?>\s*<[\w:!]": ("XML", _EXPORT),
    r"\{\\rtf": ("an RTF document", _EXPORT),
    r"BEGIN:VCARD": ("a vCard file", _EXPORT),
    r"(?:(?:--|/\*)[^\n]*\n\s*)*(?:insert into \S+ (?:values|\()|create table [^\n]*\(|-- [^\n]* dump\b|pragma \w+=)": (
        "an SQL script",
        "Load it into a database, and give that with --query.",
    ),
    r"(?:---\s*)?- \w+: [^\n]*\n  \w+: ": ("YAML", _EXPORT),
    r"(?:[^\n]*\n){0,2}[┌╭]?─+[┬┼]─": ("a table drawn with lines", _EXPORT),
    r"-\[ RECORD 1 \]|\*+ 1\. row \*": ("a query's result with one value on each line", _EXPORT),
}


def refuse_binary(name: str, data: bytes) -> None:
    """Refuse a file that starts as one of the known binary formats does."""
    for signature, (kind, remedy) in _BINARY.items():
        if re.match(signature, data, re.DOTALL):
            raise _not_read(name, kind, remedy)


def refuse_text(name: str, text: str) -> None:
    """Refuse markup, and other text that is not a table."""
    start = text[:8192].lstrip()
    for signature, (kind, remedy) in _TEXT.items():
        if re.match(signature, start, re.DOTALL | re.IGNORECASE):
            raise _not_read(name, kind, remedy)


def _not_read(name: str, kind: str, remedy: str) -> UserError:
    return UserError(f"{name} is {kind}, which er does not read. {remedy}")
