"""Keep a project's labels, audit and entity ids attached to their records as the tables change."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import numpy as np
import polars as pl

from er_core.core.arrays import Ints
from er_core.core.records import Records, Table
from er_core.identity.ledger import Ledger, advance
from er_core.identity.marked_pairs import UNKNOWN, ends_of, share_secrets
from er_core.identity.recogniser import Recogniser
from er_core.identity.rows import from_hex
from er_core.params import Params
from er_core.project.audit_store import mark_audit
from er_core.project.backup import restore
from er_core.project.folder import Project
from er_core.project.label_store import mark_labels
from er_core.project.ledger_store import current_ledgers, rows_in, save_ledgers
from er_core.project.snapshots import has_tables, load_tables

log = logging.getLogger(__name__)

_SHOWN = 5


def recogniser_of(project: Project, params: Params, ledgers: Mapping[str, Ledger] | None = None) -> Recogniser:
    """The recogniser of the project's snapshots. This writes nothing."""
    ledgers = current_ledgers(project, params)[0] if ledgers is None else ledgers
    return Recogniser(ledgers, project["versions"], params.columns.ignore)


def settled_recogniser(project: Project, params: Params) -> Recogniser:
    """The same, once every label has its marks and the ledgers are saved. The caller holds the project's lock."""
    restore(project)
    if not has_tables(project, params):
        load_tables(project, params.tables)  # raises the error that says what to do
    return _settled(project, params, *current_ledgers(project, params))


@contextmanager
def replacing_tables(project: Project, params: Params, tables: Mapping[str, Table], records: Records) -> Iterator[None]:
    """Follow the records from the snapshots into these tables, which the block then copies over the snapshots."""
    ledgers, earlier = current_ledgers(project, params)[0], {}
    if ledgers and all((project["tables"] / name).is_dir() for name in ledgers):
        # The ids of labels that were typed in are those of the tables that are about to be replaced.
        earlier, before = load_tables(project, ledgers), recogniser_of(project, params, ledgers)
        pairs = [mark_labels(project, before, last_try=False), *mark_audit(project, before, last_try=False)]
        share_secrets(before, project["versions"], pairs)
        ledgers = before.learned()
    hashes = {name: _hashes(records, number, table) for number, (name, table) in enumerate(tables.items())}
    ledgers = advance(ledgers, tables, params.columns.ignore, earlier, hashes)
    del earlier
    yield
    _settled(project, params, ledgers, saved=False)


def _hashes(records: Records, number: int, table: Table) -> Ints:
    rows, places = rows_in(records, number, table.record_ids)
    hashes = np.empty(len(rows), np.uint64)
    hashes[places] = from_hex(records.rows["hash"].gather(rows))
    return hashes


def _settled(project: Project, params: Params, ledgers: Mapping[str, Ledger], saved: bool) -> Recogniser:
    if not saved:  # before any mark is made with their secrets
        save_ledgers(project, ledgers)
    recogniser = recogniser_of(project, params, ledgers)
    labels = mark_labels(project, recogniser)
    share_secrets(recogniser, project["versions"], [labels, *mark_audit(project, recogniser)])
    _report_mistakes(project, recogniser, labels)
    learned = recogniser.learned()
    if any(learned[name] is not ledger for name, ledger in ledgers.items()):
        save_ledgers(project, learned)
    return recogniser


def _report_mistakes(project: Project, recogniser: Recogniser, labels: pl.DataFrame) -> None:
    """Name the rows of the labels that do not mean what they seem to."""
    ends, mistakes = ends_of(recogniser, labels), {}
    for n, ((_, shown, version, _), place) in enumerate(zip(ends, recogniser.places(ends), strict=True)):
        row, side = n % len(labels), "left" if n < len(labels) else "right"
        clear = f"clear its {side}_version"
        if version == UNKNOWN:
            mistakes[row] = f"no record had the {side}_id {shown!r}, so it is not used. Correct the id, or {clear}."
        elif version and not place:
            mistakes[row] = f"it was given for other tables, so it is not used. If its ids are right, {clear}."
        elif place and place.mark.shown != shown:
            was = f"it is still about the {side}_id {place.mark.shown!r}, which was changed to {shown!r}."
            mistakes[row] = f"{was} To label that record instead, {clear}."
    for row in sorted(mistakes)[:_SHOWN]:
        log.warning("%s, row %d: %s", project["labels"], row + 2, mistakes[row])
    if len(mistakes) > _SHOWN:
        log.warning("%s has %d more such rows.", project["labels"], len(mistakes) - _SHOWN)
