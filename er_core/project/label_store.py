"""`data/labels.csv`: a person's work, which cannot be made again. Later rows override earlier ones."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import polars as pl

from er_core.core.decisions import EntityDecision
from er_core.core.labels import MARKS, NO_LABELS, STATUS, next_round, pair_key, with_marks, with_rounds
from er_core.core.pairs import IDS
from er_core.core.record_names import unqualified
from er_core.identity.marked_pairs import by_current_ids, ends_of, marked, share_secrets
from er_core.identity.recogniser import Recogniser
from er_core.project.folder import Project
from er_core.project.label_copies import copy_labels, latest_copy, rescue_lost_labels
from er_core.read import read_labels
from er_core.read.label_files import FORMAT, FORMAT_COLUMN
from er_core.runtime.files import write_file

EMPTY = NO_LABELS.with_columns(pl.Series(name, [], pl.String) for name in ("time", *MARKS, FORMAT_COLUMN))
HEADER = ",".join(EMPTY.columns) + "\n"

_just_written: dict[bytes, pl.DataFrame] = {}  # by its text, so that a person need not wait for it to be parsed again


def stored_labels(project: Project) -> pl.DataFrame:
    """Every row of the file, in the columns of `EMPTY` and any that the user added."""
    return _read(project["labels"])


def add_labels(project: Project, recogniser: Recogniser, labels: pl.DataFrame) -> pl.DataFrame:
    """Store labels that name their records by the recogniser's ids. Return every stored row, with these last."""
    with _editing(project) as parts:
        parts.append(_stamped(marked(recogniser, labels)))
        if not all(ledger.version in recogniser.files for ledger in recogniser.ledgers.values()):
            share_secrets(recogniser, project["versions"], parts)
    return parts[0]


def remove_label(project: Project, label: pl.DataFrame) -> None:
    """Take back one row that `add_labels` returned. Whatever others have added since is kept."""
    with _editing(project) as parts:
        same = pl.all_horizontal(pl.col(name).eq_missing(label[name][0]) for name in (*IDS, "label", "time"))
        parts[0] = parts[0].filter(~(same & same.is_last_distinct()))


def remove_decision(project: Project, decision: EntityDecision) -> None:
    """Take back a merge or a split. The labels that it overrode are in force again."""
    with _editing(project) as parts:
        parts[0] = parts[0].filter(~decision.is_among(parts[0]))


def import_labels(project: Project, recogniser: Recogniser, labels: pl.DataFrame) -> None:
    """Add those that are new, so that giving the same file again does not override an answer made since.

    A label with marks is about those records. One without is about today's, unless it was imported before. One that
    was stored before keeps its time, and gives way to a later answer.
    """
    key, pair = pair_key(recogniser.linking), ["one", "other"]

    def latest(rows: pl.DataFrame) -> pl.DataFrame:
        return rows.with_columns(key).unique(pair, keep="last", maintain_order=True)

    def unknown(rows: pl.DataFrame, known: pl.DataFrame, *columns: str) -> pl.DataFrame:
        return rows.join(known, on=[*pair, *columns], how="anti", nulls_equal=True, maintain_order="left")

    with _editing(project) as parts:
        stored, given = parts[0], pl.concat([EMPTY, with_marks(labels)], how="diagonal_relaxed").with_row_index("_row")
        bare = latest(given.filter(pl.col("left_version").is_null(), pl.col("right_version").is_null()))
        again = set(bare["_row"]) - set(unknown(bare, latest(stored.filter(origin="imported")), "label")["_row"])
        located, known = (by_current_ids(recogniser, rows).with_columns(key) for rows in (given, stored))
        fresh = latest(located.filter(pl.col("time").is_null())).filter(~pl.col("_row").is_in(again))
        for rows in (known.filter(origin="imported"), known):
            fresh = unknown(fresh, latest(rows), "label", STATUS)
        restored = unknown(located.drop_nulls("time"), known, "label", "time")
        restored = restored.join(known.group_by(pair).agg(_last=pl.col("time").max()), on=pair, how="left")
        restored = restored.filter(pl.col("_last").is_null() | (pl.col("time") >= pl.col("_last")))
        if len(news := given.filter(pl.col("_row").is_in([*fresh["_row"], *restored["_row"]])).drop("_row")):
            news = news.with_columns(pl.col("round") + next_round(stored) - 1)
            parts.append(_stamped(marked(recogniser, news, again=True)))
            share_secrets(recogniser, project["versions"], parts)


def mark_labels(project: Project, recogniser: Recogniser, last_try: bool = True) -> pl.DataFrame:
    """Give marks to the rows that were typed in, or stored in format 1, and return all. A missing file is made."""
    with _editing(project) as parts:
        labels = marked(recogniser, _with_earlier_marks(project, recogniser, parts[0]), last_try=last_try)
        if not labels.equals(parts[0]):
            parts[0] = labels.with_columns(pl.lit(str(FORMAT)).alias(FORMAT_COLUMN))
    return parts[0]


def _with_earlier_marks(project: Project, recogniser: Recogniser, labels: pl.DataFrame) -> pl.DataFrame:
    """A typed row that git or a program put back without its marks is about the same records as before."""
    bare = pl.all_horizontal(pl.col(MARKS).is_null())
    if labels.filter(bare).is_empty():
        return labels
    copy = _read(latest_copy(project)).join(labels.filter(bare), on=[*IDS, "label"], how="semi", nulls_equal=True)
    ends = ends_of(recogniser, copy)
    intact = np.array(
        [bool(at and at.mark.shown == end[1]) for end, at in zip(ends, recogniser.places(ends), strict=True)], np.bool_
    )
    copy = copy.filter(intact[: len(copy)] & intact[len(copy) :]).unique([*IDS, "label"], keep="last")
    found = labels.select(*IDS, "label").join(
        copy, on=[*IDS, "label"], how="left", nulls_equal=True, maintain_order="left"
    )
    return labels.with_columns(pl.when(bare).then(found[name]).otherwise(name).alias(name) for name in MARKS)


def _read(file: Path) -> pl.DataFrame:
    if not file.exists() or (text := file.read_bytes()) == HEADER.encode():
        return EMPTY
    if (known := _just_written.get(text)) is not None:
        return known
    labels = pl.concat([EMPTY, with_marks(with_rounds(read_labels(file)))], how="diagonal")
    return labels.with_columns(pl.col("origin").fill_null("imported"))


@contextmanager
def _editing(project: Project) -> Iterator[list[pl.DataFrame]]:
    """Yield a list that holds the stored rows. Whatever it holds afterwards is joined, and written as one file.

    The file is replaced whole, since an append that is killed could leave half a line.
    """
    with project.locked("labels"):
        stored = stored_labels(project)
        rescue_lost_labels(project, _read)
        yield (parts := [stored])
        if len(parts) > 1 or parts[0] is not stored or not project["labels"].exists():
            parts[:] = [pl.concat(parts, how="diagonal_relaxed").cast(EMPTY.schema).rechunk()]
            write_file(project["labels"], text := unqualified(parts[0]).write_csv())
            _just_written.clear()
            _just_written[text.encode()] = parts[0]
        copy_labels(project)


def _stamped(labels: pl.DataFrame) -> pl.DataFrame:
    now = pl.lit(datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"))
    time = pl.col("time").fill_null(now) if "time" in labels.columns else now
    return labels.with_columns(pl.lit(str(FORMAT)).alias(FORMAT_COLUMN), time=time)
