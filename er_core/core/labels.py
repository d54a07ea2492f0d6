"""Labels name records by id, and answers name rows by position. This turns each into the other."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from er_core.core.arrays import Ints
from er_core.core.decisions import DECISION_COLUMNS, IS_DECISION
from er_core.core.pairs import DECIDED, IDS, UNSURE, Answers, Pairs
from er_core.core.record_names import OF_PAIRS, by_table, unqualified
from er_core.core.records import Records, Table
from er_core.core.truth import rows_named
from er_core.errors import UserError

MARKS = ["left_version", "right_version", "left_mark", "right_mark"]
"""The columns by which a stored label finds its records again. See `er_core.identity`."""
_MARKS_OF_FORMAT_1 = ["left_hash", "right_hash", "left_fields", "right_fields"]
STATUS = "_status"
"""The column that says what has become of a label's records. It is null where nothing of note has."""
EDITED = "edited"  # the label holds, but an edit bears on it, so it is asked again
DOUBTFUL = "doubtful"  # the record may be a look-alike, so the label is set aside and asked again
GONE = "gone"
NO_LABELS = pl.DataFrame(
    schema={"left_id": pl.String, "right_id": pl.String, "label": pl.Int8, "round": pl.Int32, "origin": pl.String}
)


def checked_labels(labels: pl.DataFrame, tables: Sequence[Table], where: str) -> pl.DataFrame:
    """Labels that the user hands in, in the columns of `NO_LABELS` and `MARKS`.

    Every id must be in its table, unless a mark says which record it meant. Rows that a project stored keep their
    time, their origin and any other columns.
    """
    labels, several = with_marks(labels), bool(tables[0].short_name)
    if not several:
        labels = unqualified(labels).drop(OF_PAIRS.values(), strict=False)
    for column, mark, table in zip(IDS, MARKS, (tables[0], tables[-1]), strict=False):
        ids, known = labels[column].filter(labels[mark].is_null()), all_ids(tables) if several else table.ids
        if len(unknown := ids.filter(~ids.is_in(known.implode())).unique(maintain_order=True)):
            shown = ", ".join(map(repr, unknown[:5])) + (f" and {len(unknown) - 5} more" if len(unknown) > 5 else "")
            if several:
                raise UserError(
                    f"{where}: there is no record {shown}. Give each its id in {column}, and in {OF_PAIRS[column]} "
                    f"one of: {', '.join(table.short_name for table in tables)}."
                )
            raise UserError(
                f"{where}: {table.name} has no record with the {column} {shown}. Correct or remove those rows."
            )
    same = labels.filter(pl.col("left_id") == pl.col("right_id"), pl.col("left_version").is_null())
    if (several or len(tables) == 1) and len(same):
        raise UserError(f"{where}: {same['left_id'][0]!r} is paired with itself. Correct or remove that row.")
    if {"origin", "time", "format_version"} <= set(labels.columns):
        return with_rounds(labels).with_columns(pl.col("origin").fill_null("imported"))
    if {"origin", *DECISION_COLUMNS} <= set(labels.columns):
        origin = pl.when(IS_DECISION).then("origin").otherwise(pl.lit("imported"))
        return with_rounds(labels).select(*IDS, "label", "round", origin, *DECISION_COLUMNS, *MARKS)
    return with_rounds(labels).select(*IDS, "label", "round", pl.lit("imported").alias("origin"), *MARKS)


def all_ids(tables: Sequence[Table]) -> pl.Series:
    return pl.concat([table.record_ids for table in tables])


def for_files(records: Records, pairs: pl.DataFrame) -> pl.DataFrame:
    """Pairs by id as the user gets them: among several tables, with `left_table` and `right_table`."""
    return by_table(pairs) if records.schema.names else pairs


def with_marks(labels: pl.DataFrame) -> pl.DataFrame:
    """The labels with every column of `MARKS`. The hashes of format 1 are moved into those."""
    if set(MARKS) <= set(labels.columns):
        return labels
    renamed = zip(_MARKS_OF_FORMAT_1, MARKS, strict=True)
    labels = labels.rename({old: new for old, new in renamed if old in labels.columns and new not in labels.columns})
    return labels.with_columns(pl.lit(None, pl.String).alias(name) for name in MARKS if name not in labels.columns)


def with_rounds(labels: pl.DataFrame) -> pl.DataFrame:
    """The labels with `round` as a number. Those that have none are in the first."""
    given = pl.col("round").cast(pl.Int32, strict=False) if "round" in labels.columns else pl.lit(None, pl.Int32)
    return labels.with_columns(round=given.fill_null(1))


def next_round(labels: pl.DataFrame) -> int:
    return labels.select(pl.col("round").max().fill_null(0) + 1).item()


def pair_key(linking: bool) -> list[pl.Expr]:
    """Columns that are equal for two labels of one pair. Unless `linking`, a pair may be given either way round."""
    one, other = (pl.col(name) for name in IDS) if linking else (pl.min_horizontal(IDS), pl.max_horizontal(IDS))
    return [one.alias("one"), other.alias("other")]


def to_answers(records: Records, labels: pl.DataFrame) -> Answers:
    """The latest label of each pair. A label whose record has gone is left out."""
    found = in_force(records, labels)
    pairs = Pairs(found["left"].to_numpy(writable=True), found["right"].to_numpy(writable=True))
    rounds = pl.col("round").clip(DECIDED + 1)
    rounds = pl.when(IS_DECISION).then(DECIDED).otherwise(rounds) if "origin" in found.columns else rounds
    label, number = found.select(pl.col("label").fill_null(UNSURE), round=rounds)
    return in_order(Answers(pairs, label.to_numpy(), number.to_numpy()))


def usable(records: Records, candidates: Pairs, answers: Answers) -> tuple[Ints, Ints]:
    """The positions of the yes and no answers that are about candidates, and of those candidates, in a fixed order."""
    which = candidates.find(records.records_of(answers.pairs))
    found = np.flatnonzero((which >= 0) & (answers.label != UNSURE))
    found = found[np.lexsort((answers.label[found], which[found]))]
    return found, which[found]


def in_order(answers: Answers) -> Answers:
    """Sorted by pair, so that the order in which labels were given changes nothing."""
    same_types = Answers(answers.pairs, answers.label.astype(np.int32), answers.round.astype(np.int32))
    return same_types[np.argsort(answers.pairs.keys)]


def to_labels(records: Records, answers: Answers, stored: pl.DataFrame) -> pl.DataFrame:
    """The answers by id, in the columns of `NO_LABELS` and of any decisions. One not in `stored` was simulated."""
    if not len(answers):
        return NO_LABELS
    found = pl.DataFrame({"left": answers.pairs.left, "right": answers.pairs.right}).join(
        in_force(records, stored), on=["left", "right"], how="left", maintain_order="left"
    )
    labels = named(records, answers.pairs).select(
        *IDS,
        label=pl.Series(answers.label, dtype=pl.Int8).replace(UNSURE, None),
        round=pl.Series(answers.round),
        origin=found["origin"].fill_null("simulated"),
    )
    if len(answers.taught) < len(answers) and set(DECISION_COLUMNS) <= set(found.columns):
        labels = labels.hstack(found.select(pl.when(IS_DECISION).then(pl.col(DECISION_COLUMNS))))
    return labels.sort("round", *IDS)


def named(records: Records, pairs: Pairs) -> pl.DataFrame:
    """The ids of pairs of rows, with the user's earlier table on the left."""
    swap = (records.rows["table"].gather(pairs.left) > records.rows["table"].gather(pairs.right)).to_numpy()
    ends = np.where(swap, pairs.right, pairs.left), np.where(swap, pairs.left, pairs.right)
    return pl.DataFrame({name: records.rows["id"].gather(rows) for name, rows in zip(IDS, ends, strict=True)})


def in_force(records: Records, labels: pl.DataFrame) -> pl.DataFrame:
    """The latest label of each pair of rows, with their positions `left` and `right`."""
    return _located(records, labels).filter(pl.col(STATUS).ne_missing(DOUBTFUL)).unique(["left", "right"], keep="last")


def to_ask_again(records: Records, labels: pl.DataFrame) -> Pairs:
    """The sorted pairs of rows whose label an edit has put in doubt, and that have not been answered since."""
    status = pl.col(STATUS)
    latest = _located(records, labels).group_by("left", "right").agg(status.filter(status.ne_missing(DOUBTFUL)).tail(1))
    again = latest.filter(~status.list.contains(None, nulls_equal=True)).sort("left", "right")
    return Pairs(again["left"].to_numpy(writable=True), again["right"].to_numpy(writable=True))


def count_set_aside(records: Records, labels: pl.DataFrame) -> int:
    """How many labelled pairs have no label in force."""
    return labels.select(pair_key(records.linking)).n_unique() - len(in_force(records, labels))


def _located(records: Records, labels: pl.DataFrame) -> pl.DataFrame:
    """The labels whose records are in the tables, with their positions and their `STATUS`."""
    if STATUS not in labels.columns:
        labels = labels.with_columns(pl.lit(None, pl.String).alias(STATUS))
    pairs, found = rows_named(records, labels.filter(pl.col(STATUS).ne_missing(GONE)))
    return found.with_columns(left=pairs.left, right=pairs.right).filter(pl.col("left") != pl.col("right"))
