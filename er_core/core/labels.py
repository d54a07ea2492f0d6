"""Labels name records by id and content, and answers name rows by position. This turns each into the other."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from er_core.core.arrays import Ints
from er_core.core.identity.field_hashes import field_marks, find
from er_core.core.pairs import IDS, UNSURE, Answers, Pairs
from er_core.core.records import Records, Table
from er_core.errors import UserError

MARKS = ["left_hash", "right_hash", "left_fields", "right_fields"]
NO_LABELS = pl.DataFrame(
    schema={"left_id": pl.String, "right_id": pl.String, "label": pl.Int8, "round": pl.Int32, "origin": pl.String}
)


def checked_labels(labels: pl.DataFrame, tables: Sequence[Table], where: str) -> pl.DataFrame:
    """Labels that the user hands in, in the columns of `NO_LABELS` and `MARKS`.

    Every id must be in its table, unless the label says by a hash which record it meant.
    """
    labels = with_marks(labels)
    for column, mark, table in zip(IDS, MARKS, (tables[0], tables[-1]), strict=False):
        ids = labels[column].filter(labels[mark].is_null())
        if len(unknown := ids.filter(~ids.is_in(table.ids.implode())).unique(maintain_order=True)):
            shown = ", ".join(map(repr, unknown[:5])) + (f" and {len(unknown) - 5} more" if len(unknown) > 5 else "")
            raise UserError(
                f"{where}: {table.name} has no record with the {column} {shown}. Correct or remove those rows."
            )
    if len(tables) == 1 and len(same := labels.filter(pl.col("left_id") == pl.col("right_id"))):
        raise UserError(f"{where}: {same['left_id'][0]!r} is paired with itself. Correct or remove that row.")
    return with_rounds(labels).select(*IDS, "label", "round", pl.lit("imported").alias("origin"), *MARKS)


def with_marks(labels: pl.DataFrame) -> pl.DataFrame:
    """The labels with every column of `MARKS`."""
    return labels.with_columns(pl.lit(None, pl.String).alias(name) for name in MARKS if name not in labels.columns)


def with_rounds(labels: pl.DataFrame) -> pl.DataFrame:
    """The labels with `round` as a number. Those that have none are in the first."""
    given = pl.col("round").cast(pl.Int32, strict=False) if "round" in labels.columns else pl.lit(None, pl.Int32)
    return labels.with_columns(round=given.fill_null(1))


def next_round(labels: pl.DataFrame) -> int:
    return labels.select(pl.col("round").max().fill_null(0) + 1).item()


def pair_key(linking: bool) -> list[pl.Expr]:
    """What is equal for two labels of one pair. Within one table, a pair may be given either way round."""
    one, other = (pl.col(name) for name in IDS) if linking else (pl.min_horizontal(IDS), pl.max_horizontal(IDS))
    return [one.alias("one"), other.alias("other")]


def to_answers(records: Records, labels: pl.DataFrame) -> Answers:
    """The latest label of each pair. A label whose record has gone, or has changed, is left out."""
    found = in_force(records, labels)
    pairs = Pairs(found["left"].to_numpy(writable=True), found["right"].to_numpy(writable=True))
    return in_order(Answers(pairs, found["label"].fill_null(UNSURE).to_numpy(), found["round"].to_numpy()))


def usable(records: Records, candidates: Pairs, answers: Answers) -> tuple[Ints, Ints]:
    """The positions of the sure answers about candidates, and of those candidates. The answers' order is immaterial."""
    which = candidates.find(records.records_of(answers.pairs))
    found = np.flatnonzero((which >= 0) & (answers.label != UNSURE))
    found = found[np.lexsort((answers.label[found], which[found]))]
    return found, which[found]


def in_order(answers: Answers) -> Answers:
    """Sorted by pair, so that the order in which labels were given changes nothing."""
    same_types = Answers(answers.pairs, answers.label.astype(np.int32), answers.round.astype(np.int32))
    return same_types[np.argsort(answers.pairs.keys)]


def to_labels(records: Records, answers: Answers, stored: pl.DataFrame) -> pl.DataFrame:
    """The answers by id, in the columns of `NO_LABELS`. One that is not among `stored` was simulated."""
    if not len(answers):
        return NO_LABELS
    origins = pl.DataFrame({"left": answers.pairs.left, "right": answers.pairs.right}).join(
        in_force(records, stored), on=["left", "right"], how="left", maintain_order="left"
    )["origin"]
    labels = named(records, answers.pairs).select(
        *IDS,
        label=pl.Series(answers.label, dtype=pl.Int8).replace(UNSURE, None),
        round=pl.Series(answers.round),
        origin=origins.fill_null("simulated"),
    )
    return labels.sort("round", *IDS)


def named(records: Records, pairs: Pairs) -> pl.DataFrame:
    """The ids and `MARKS` of pairs of rows, with the user's first table on the left."""
    swap = records.rows["table"].gather(pairs.left).to_numpy() == 1
    left, right = np.where(swap, pairs.right, pairs.left), np.where(swap, pairs.left, pairs.right)
    ids, hashes = ([records.rows[column].gather(rows) for rows in (left, right)] for column in ("id", "hash"))
    fields = [field_marks(records, 0, left), field_marks(records, int(records.linking), right)]
    return pl.DataFrame(dict(zip([*IDS, *MARKS], [*ids, *hashes, *fields], strict=True)))


def in_force(records: Records, labels: pl.DataFrame) -> pl.DataFrame:
    """The latest label of each pair of rows that still say what they said, with their positions `left` and `right`."""
    return located(records, labels).filter("same").unique(["left", "right"], keep="last")


def to_ask_again(records: Records, labels: pl.DataFrame) -> Pairs:
    """The sorted pairs of rows that were labelled before one of them was edited, and have not been since."""
    found = located(records, labels).group_by("left", "right").agg(pl.col("same").any())
    edited = found.filter(~pl.col("same")).sort("left", "right")
    return Pairs(edited["left"].to_numpy(writable=True), edited["right"].to_numpy(writable=True))


def located(records: Records, labels: pl.DataFrame) -> pl.DataFrame:
    """The labels whose records are still there, with their positions and whether both are the `same` as they were."""
    if not len(labels):
        return labels.with_columns(left=pl.lit(0, pl.Int32), right=pl.lit(0, pl.Int32), same=True)
    marked, parts = with_marks(labels), ("id", "hash", "fields")
    ends = [marked.select(pl.col(f"{side}_{part}").alias(part) for part in parts) for side in ("left", "right")]
    found = []
    for table, marks in enumerate(ends if records.linking else [pl.concat(ends)]):
        followed = find(records, table, distinct := marks.unique())
        distinct = distinct.with_columns(at=followed.at.astype(np.int32), same=followed.same)
        found.append(marks.join(distinct, on=parts, nulls_equal=True, maintain_order="left"))
    at, same = (pl.concat(found)[name].to_numpy().reshape(2, -1) for name in ("at", "same"))
    labels = labels.with_columns(left=at.min(axis=0), right=at.max(axis=0), same=same[0] & same[1])
    return labels.filter(pl.col("left") >= 0, pl.col("left") != pl.col("right"))
