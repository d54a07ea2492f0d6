"""Frames of pairs, such as labels, between their two forms: stored with marks, and by today's ids for the stages."""

import logging
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from pathlib import Path

import polars as pl

from er_core.core.labels import DOUBTFUL, EDITED, GONE, MARKS, STATUS, with_marks
from er_core.core.pairs import IDS
from er_core.core.record_names import MARK, OF_PAIRS, qualified, record_id
from er_core.core.records import Table
from er_core.errors import UserError
from er_core.identity.bearing import bears_on
from er_core.identity.ledger import advance
from er_core.identity.marks import Mark, is_format_1
from er_core.identity.recogniser import End, Place, Recogniser
from er_core.identity.version_files import read_version_files, renewed_version_file
from er_core.read.label_files import exact_ids

log = logging.getLogger(__name__)

SIDES = ("left", "right")
UNKNOWN = "unknown"
"""The version of an id that was in no table. Its mark is that id, so that a corrected id is tried anew."""
VERSIONS = "versions"
"""The folder of version files, beside a project's labels."""
_PARTS = ("table", "id", "version", "mark")
_MADE_FROM_CONTENT = re.compile(r"[0-9a-f]{16}-\d+")


def ends_of(recogniser: Recogniser, pairs: pl.DataFrame) -> list[End]:
    """The left ends of the pairs, and then their right ends."""
    names, pairs, several = list(recogniser.ledgers), with_marks(pairs), recogniser.several
    return [
        _end("" if several else table, names, *row)
        for side, table in zip(SIDES, (names[0], names[-1]), strict=True)
        for row in _with_tables(pairs).select(f"{side}_{part}" for part in _PARTS).iter_rows()
    ]


def _with_tables(pairs: pl.DataFrame) -> pl.DataFrame:
    return pairs.with_columns(pl.lit(None, pl.String).alias(c) for c in OF_PAIRS.values() if c not in pairs.columns)


def _end(only: str, names: list[str], stated: str | None, shown: str, version: str | None, mark: str | None) -> End:
    """`only` is the table that the end must be in, unless there are several: then it is `stated`, or starts the id."""
    if stated:
        return only or stated, shown.removeprefix(stated + MARK), version, mark
    name, found, own = shown.partition(MARK)
    if not only and found and (name in names or version in (None, UNKNOWN)):
        return name, own, version, mark
    return only, shown, version, mark


def is_bare(end: End) -> bool:
    """Whether a record is named by its id alone, as in a row that a person typed."""
    return not end[2] or (end[2] == UNKNOWN and end[3] != end[1])


def by_current_ids(recogniser: Recogniser, pairs: pl.DataFrame) -> pl.DataFrame:
    """The pairs with today's ids in place of their marks, and with their `STATUS`.

    A record that is not in the tables gets an id that no table has, and that is the same for all its marks. Unless two
    tables are linked, the lower id comes first.
    """
    ends, first = ends_of(recogniser, pairs), next(iter(recogniser.ledgers))
    places, linking, rows = recogniser.places(ends), recogniser.linking, []
    status: str | None
    for n, label in enumerate(pairs["label"] if "label" in pairs.columns else [None] * len(pairs)):
        both = [(ends[at], places[at]) for at in (n, n + len(pairs))]
        tables = [place.table if place else end[0] for end, place in both]
        found = [place for _, place in both if place and place.row >= 0]
        ids = [_current_id(recogniser, *each) for each in both]
        ids = ids[:: 1 if tables[0] == first else -1] if linking else sorted(ids)
        if len(found) + sum(is_bare(end) for end, _ in both) < 2 or (linking and tables[0] == tables[1]):
            status = GONE
        elif any(place.doubtful for place in found):
            status = DOUBTFUL
        else:
            status = EDITED if len(found) == 2 and bears_on(recogniser, label, (found[0], found[1])) else None
        rows.append((*ids, status))
    located = pl.DataFrame(rows, dict.fromkeys([*IDS, STATUS], pl.String), orient="row")
    return with_marks(pairs).drop(*MARKS, *OF_PAIRS.values(), strict=False).with_columns(located)


def marked(recogniser: Recogniser, pairs: pl.DataFrame, again: bool = False, last_try: bool = True) -> pl.DataFrame:
    """The pairs with a mark for each record that has none, or one of format 1. `again` makes all the marks anew.

    A record that is not in the tables is left as it is, for other tables to be tried, unless this is the last try.
    """
    ends = ends_of(recogniser, pairs := with_marks(pairs))
    renamed = {end[0] for end in ends} - recogniser.ledgers.keys()
    wanted = [end for end in dict.fromkeys(ends) if again or is_bare(end) or is_format_1(end[2]) or end[0] in renamed]
    if not wanted:
        return pairs
    places = dict(zip(wanted, recogniser.places(wanted), strict=True)) | _by_id(recogniser, filter(is_bare, wanted))
    stored: dict[End, End] = {}
    for end, place in places.items():
        if place and (last_try or (place.row >= 0 and not place.doubtful)):
            stored[end] = place.table, *_stored(recogniser, end, place)
        elif last_try and is_bare(end):
            stored[end] = end[0], end[1], UNKNOWN, end[1]
    rows = [stored.get(end, end) for end in ends]
    for side, half in zip(SIDES, (rows[: len(pairs)], rows[len(pairs) :]), strict=True):
        schema = {f"{side}_{part}": pl.String for part in _PARTS}
        pairs = pairs.with_columns(pl.DataFrame(half, schema, orient="row"))
    if not recogniser.several:
        return pairs.drop(OF_PAIRS.values())
    return qualified(pairs.with_columns(pl.col(OF_PAIRS.values()).replace("", None)))


def with_sheet_marks(recogniser: Recogniser, sheet: pl.DataFrame) -> pl.DataFrame:
    """A sheet of questions whose answers can be imported whatever has become of the tables by then."""
    ids = (qualified(sheet) if recogniser.several else sheet).select(IDS)
    marks = marked(recogniser, ids)
    ends = (marks[f"{side}_version"] + " " + marks[f"{side}_mark"] for side in SIDES)
    return sheet.with_columns(exact_ids(ids["left_id"], ids["right_id"], *ends))


def share_secrets(recogniser: Recogniser, folder: Path, frames: Iterable[pl.DataFrame]) -> None:
    """Write a version file for each table that, by itself, could not open the marks of these pairs."""
    ends = [end for pairs in frames for end in ends_of(recogniser, pairs)]
    found: dict[tuple[str, str], list[bool]] = defaultdict(list)
    for end, place in zip(ends, recogniser.places(ends), strict=True):
        if place and end[2] in recogniser.secrets:
            found[place.table, str(end[2])].append(place.row >= 0)
    for table, ledger in recogniser.ledgers.items():
        # A table that has few of a version's records is another table, and must not get that version's secret.
        needed = {version for (name, version), each in found.items() if name == table and 2 * sum(each) > len(each)}
        needed |= {ledger.version} if (table, ledger.version) in found else set()
        secrets = {version: recogniser.secrets[version] for version in needed}
        if file := renewed_version_file(folder, ledger, secrets, recogniser.files):
            recogniser.files[ledger.version] = file


def check_given(recogniser: Recogniser, labels: pl.DataFrame, where: Path | str) -> pl.DataFrame:
    """Refuse labels that are all about other tables, and report any that are. Return the ones that can be read.

    Where they are another project's file, its version files are used to read them.
    """
    if isinstance(where, Path):
        recogniser.foreign |= read_version_files(where.parent / VERSIONS)
    ends = ends_of(recogniser, labels)
    unread = [not (place or is_bare(end)) for end, place in zip(ends, recogniser.places(ends), strict=True)]
    unread_rows = pl.Series(unread[: len(labels)], dtype=pl.Boolean) | pl.Series(
        unread[len(labels) :], dtype=pl.Boolean
    )
    lost = (by_current_ids(recogniser, labels)[STATUS] == GONE).sum()
    if lost and lost == len(labels):
        raise UserError(
            f"{where} is about other records than these tables have, so it may be another project's. "
            "If its ids are right for these tables, keep only its columns left_id, right_id and label."
        )
    if lost:
        log.warning("%s: %d of its %d labels are about records that are not in the tables.", where, lost, len(labels))
    return labels.filter(~unread_rows)


def for_tables(
    labels: pl.DataFrame, tables: Mapping[str, Table], file: Path | None, ignored: Collection[str] = (), where: str = ""
) -> pl.DataFrame:
    """Labels by the ids of these tables, where there is no project. They are checked if `where` names their source."""
    if not with_marks(labels).select(pl.any_horizontal(pl.col(MARKS).is_not_null().any())).item():
        return labels.drop(*MARKS, *OF_PAIRS.values(), strict=False)
    recogniser = Recogniser(advance({}, tables), file and file.parent / VERSIONS, ignored)
    return by_current_ids(recogniser, check_given(recogniser, labels, where) if where else labels)


def _current_id(recogniser: Recogniser, end: End, place: Place | None) -> str:
    if place is None:
        return record_id(end[0] if recogniser.several else None, end[1]) if is_bare(end) else f"\0{end[2]} {end[1]}"
    if place.row < 0:
        return f"\0{place.mark.key or place.mark.hash}"
    ledger = recogniser.ledgers[place.table]
    return record_id(ledger.short_name, ledger.rows.ids[place.row])


def _by_id(recogniser: Recogniser, ends: Iterable[End]) -> dict[End, Place | None]:
    places: dict[End, Place | None] = dict.fromkeys(ends)
    for table, ledger in recogniser.ledgers.items():
        own = [end for end in places if end[0] == table]
        at = ledger.rows.ids.is_in(pl.Series([end[1] for end in own], dtype=pl.String).implode()).arg_true()
        row_of = dict(zip(ledger.rows.ids.gather(at), at, strict=True))
        for end in own:
            if (row := row_of.get(end[1])) is not None:
                places[end] = Place(Mark.of(ledger.rows, row, int(ledger.keys[row])), table, row)
    return places


def _stored(recogniser: Recogniser, end: End, place: Place) -> tuple[str, str, str]:
    """The id, version and mark to store. The mark keeps the cells that were labelled, so that an edit since shows."""
    ledger, mark = recogniser.ledgers[place.table], place.mark
    if place.row >= 0 and not place.doubtful:
        today = Mark.of(ledger.rows, place.row, int(ledger.keys[place.row]))
        mark = today if is_format_1(end[2]) else replace(mark, key=today.key, id=today.id)
    # An id that was made from a row's content is a hash of it, which could be guessed like any other.
    shown = end[1] if not _MADE_FROM_CONTENT.fullmatch(end[1]) else f"row {place.row + 1 or '?'}"
    secret = bytes.fromhex(ledger.secrets[ledger.version])
    return shown, ledger.version, replace(mark, shown=shown).encrypted(secret)
