"""`data/labels.csv`: a person's work, which cannot be made again. Later rows overrule earlier ones."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime

import polars as pl

from er_core.core.identity.field_hashes import field_marks
from er_core.core.labels import MARKS, NO_LABELS, next_round, pair_key, with_marks, with_rounds
from er_core.core.pairs import IDS
from er_core.core.records import Records, Table
from er_core.project.folder import Project
from er_core.read import read_labels, row_hashes
from er_core.read.label_files import FORMAT, FORMAT_COLUMN
from er_core.runtime.files import write_file

EMPTY = NO_LABELS.with_columns(pl.Series(name, [], pl.String) for name in ("time", *MARKS, FORMAT_COLUMN))
HEADER = ",".join(EMPTY.columns) + "\n"

_just_written: dict[bytes, pl.DataFrame] = {}  # by its text, so that a person need not wait for it to be parsed again


def stored_labels(project: Project) -> pl.DataFrame:
    """Every row of the file, in the columns of `EMPTY` and any that the user added."""
    file = project["labels"]
    if not file.exists() or (text := file.read_bytes()) == HEADER.encode():
        return EMPTY
    if (known := _just_written.get(text)) is not None:
        return known
    labels = pl.concat([EMPTY, with_rounds(read_labels(file))], how="diagonal")
    return labels.with_columns(pl.col("origin").fill_null("imported"))


def create_labels(project: Project) -> None:
    with project.locked("labels"):
        if not project["labels"].exists():
            write_file(project["labels"], HEADER)


def add_labels(project: Project, labels: pl.DataFrame) -> pl.DataFrame:
    """Store these with the time, and return them as stored. They are on the disk by then."""
    return labels_after_adding(project, labels).tail(len(labels))


def labels_after_adding(project: Project, labels: pl.DataFrame) -> pl.DataFrame:
    """As `add_labels`, but return every stored row, with these last."""
    with _editing(project) as parts:
        parts.append(_stamped(labels))
    return parts[0]


def remove_label(project: Project, label: pl.DataFrame) -> None:
    """Take back one row that `add_labels` returned. Whatever others have added since is kept."""
    with _editing(project) as parts:
        same = pl.all_horizontal(pl.col(name).eq_missing(label[name][0]) for name in (*IDS, "label", "time"))
        parts[0] = parts[0].filter(~(same & same.is_last_distinct()))


def import_labels(project: Project, labels: pl.DataFrame, tables: Sequence[Table]) -> None:
    """Add those that are news, so that giving the same file again does not overrule an answer made since.

    A label with hashes is about that content. One without is about today's records, unless it was imported before.
    """
    key = [*pair_key(linking=len(tables) == 2), pl.concat_list(MARKS[:2]).list.sort().list.join("").alias("content")]
    pair, labels = ["one", "other", "content"], with_marks(labels)

    def unknown(rows: pl.DataFrame, known: pl.DataFrame) -> pl.DataFrame:
        rows, known = (each.with_columns(key).unique(pair, keep="last", maintain_order=True) for each in (rows, known))
        return rows.join(known, on=[*pair, "label"], how="anti", nulls_equal=True, maintain_order="left").drop(pair)

    with _editing(project) as parts:
        stored, imported = parts[0], parts[0].filter(origin="imported")
        news = _with_hashes(unknown(labels, with_marks(imported.drop(MARKS))), tables)
        if len(news := unknown(unknown(news, imported), stored)):
            parts.append(_stamped(news.with_columns(pl.col("round") + next_round(stored) - 1)))


def is_unmarked(labels: pl.DataFrame) -> bool:
    """Whether any label names its records by id or hash alone, as one that was typed into the file does."""
    return any(labels[name].has_nulls() for name in MARKS)


def mark_labels(project: Project, records: Records) -> None:
    """Note what the records of such labels say, so that the labels can follow them through a change."""
    with _editing(project) as parts:
        labels = parts[0]
        for side, table in (("left", 0), ("right", int(records.linking))):
            rows = records.rows.with_row_index("at").filter(table=table)
            found = labels.select(id=f"{side}_id").join(rows, on="id", how="left", maintain_order="left")
            hashes = labels[f"{side}_hash"].fill_null(found["hash"])
            fields = field_marks(records, table, found["at"].fill_null(0).to_numpy())
            fields = fields.set((hashes == found["hash"]).fill_null(False).not_(), None)
            labels = labels.with_columns(hashes, labels[f"{side}_fields"].fill_null(fields))
        if not labels.equals(parts[0]):
            parts[0] = labels


@contextmanager
def _editing(project: Project) -> Iterator[list[pl.DataFrame]]:
    """Yield a list that holds the stored rows. Whatever it holds afterwards is joined, and written as one file.

    The file is replaced whole, since an append that is killed could leave half a line.
    """
    with project.locked("labels"):
        stored = stored_labels(project)
        yield (parts := [stored])
        if len(parts) > 1 or parts[0] is not stored:
            parts[:] = [pl.concat(parts, how="diagonal_relaxed").cast(EMPTY.schema).rechunk()]
            write_file(project["labels"], text := parts[0].write_csv())
            _just_written.clear()
            _just_written[text.encode()] = parts[0]


def _stamped(labels: pl.DataFrame) -> pl.DataFrame:
    now = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    return labels.with_columns(pl.lit(str(FORMAT)).alias(FORMAT_COLUMN), time=pl.lit(now))


def _with_hashes(labels: pl.DataFrame, tables: Sequence[Table]) -> pl.DataFrame:
    for side, table in (("left", tables[0]), ("right", tables[-1])):
        hashes = pl.DataFrame({"id": table.ids, "hash": row_hashes(table)})
        found = labels.select(id=f"{side}_id").join(hashes, on="id", how="left", maintain_order="left")
        labels = labels.with_columns(labels[f"{side}_hash"].fill_null(found["hash"]))
    return labels
