"""`state/ledgers/`: the ledgers of the tables in `data/tables/`, which may be newer than the last published result."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl

from er_core.core.arrays import Ints
from er_core.core.record_names import record_ids
from er_core.core.records import Records
from er_core.identity.ledger import Ledger, advance
from er_core.params import Params
from er_core.project.first_history import is_first_format, read_first_format
from er_core.project.folder import Project
from er_core.project.history import ENTITIES, LEDGERS, committed_ids, last_entities, versions
from er_core.project.snapshots import has_tables, load_tables
from er_core.publish.entities import History
from er_core.runtime import store
from er_core.runtime.digests import digest
from er_core.runtime.files import replace_folder, write_file

_BASIS = "basis"


@dataclass(frozen=True)
class Ledgers:
    """`snapshots` is the digest of the `data/tables/` that they were made from."""

    tables: dict[str, Ledger]
    snapshots: str = ""


def current_ledgers(project: Project, params: Params) -> tuple[dict[str, Ledger], bool]:
    """The ledgers of the snapshots (or the last ones, if there are none), and whether they are saved already."""
    known, folder = versions(project), project["ledgers"]
    # Ledgers that do not continue the history, as when that was put back from a backup, have other keys.
    saved = (folder / _BASIS).exists() and (not known or (folder / _BASIS).read_text() == _basis(project))
    if saved:
        ledgers = store.load(Ledgers, folder)
    elif known and is_first_format(known[-1] / ENTITIES):
        ledgers = Ledgers(read_first_format(known[-1] / ENTITIES)[1])
    else:
        ledgers = store.load(Ledgers, known[-1] / LEDGERS) if known and (known[-1] / LEDGERS).is_dir() else Ledgers({})
    if not has_tables(project, params) or ledgers.snapshots == digest(project["tables"]):
        return ledgers.tables, saved
    return advance(ledgers.tables, load_tables(project, params.tables), params.columns.ignore), False


def save_ledgers(project: Project, ledgers: Mapping[str, Ledger]) -> None:
    """They must be those of the snapshots."""
    fill = partial(store.save, Ledgers(dict(ledgers), digest(project["tables"])))
    replace_folder(
        project["ledgers"], fill, project["state"], lambda draft: (draft / _BASIS).write_text(_basis(project))
    )


def note_history(project: Project) -> None:
    """Note that the saved ledgers continue the history's latest version."""
    write_file(project["ledgers"] / _BASIS, _basis(project))


def history_for(project: Project, ledgers: Mapping[str, Ledger], records: Records) -> History:
    """What `publish` needs to give these records' entities their ids."""
    keys, contents = np.empty((2, len(records.rows)), np.uint64)
    for number, ledger in enumerate(ledgers.values()):
        rows, places = rows_in(records, number, record_ids(ledger.short_name, ledger.rows.ids))
        keys[rows], contents[rows] = ledger.keys[places], ledger.rows.first_keys(ledger.origin)[places]
    gone = np.concatenate([ledger.gone_keys for ledger in ledgers.values()])
    return History(keys, contents, gone, last_entities(project), *committed_ids(project))


def rows_in(records: Records, table: int, ids: pl.Series) -> tuple[Ints, Ints]:
    """A table's rows by their positions in `records.rows`, and by their positions among these ids."""
    rows = records.rows.select("table", "id").with_row_index("row").filter(table=table)
    both = rows.join(pl.DataFrame({"id": ids}).with_row_index("place"), on="id")
    return both["row"].to_numpy(), both["place"].to_numpy()


def _basis(project: Project) -> str:
    return digest(known[-1] / ENTITIES / store.INDEX) if (known := versions(project)) else ""
