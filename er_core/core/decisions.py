"""A person's merges and splits. Each is stored as labels, which are obeyed like any others and teach no matcher."""

from dataclasses import dataclass
from typing import Literal

import polars as pl

from er_core.core.pairs import IDS

Kind = Literal["merge", "split"]
NUMBER, AUTHOR = "decision", "decided_by"
DECISION_COLUMNS = [NUMBER, AUTHOR, "time"]
"""The columns that the labels of one decision share. Their `origin` is its kind."""
IS_DECISION = pl.col("origin").is_in(["merge", "split"]).fill_null(False)


@dataclass(frozen=True)
class EntityDecision:
    """`ids` are the records that it still holds, where those were looked up. `time` is in UTC."""

    number: int
    kind: Kind
    by: str
    time: str
    ids: tuple[str, ...] = ()

    def __str__(self) -> str:
        when = f" on {self.time[:10]} at {self.time[11:16]} UTC" * bool(self.time)
        return f"decision {self.number}, a {self.kind}{f' by {self.by}' * bool(self.by)}{when}"

    def is_among(self, labels: pl.DataFrame) -> pl.Series:
        """Which labels are this decision's. Two copies of a project may use one number, so the time counts too."""
        own = _described(labels)
        return own.select(IS_DECISION & (pl.col(NUMBER) == self.number) & (pl.col("time") == self.time)).to_series()


def decisions_in(labels: pl.DataFrame) -> list[EntityDecision]:
    """Oldest first."""
    found = _described(labels).filter(IS_DECISION).unique([NUMBER, "time"], keep="first").sort("time", NUMBER)
    return [EntityDecision(*row) for row in found.select(NUMBER, "origin", AUTHOR, "time").rows()]


def as_labels(decision: EntityDecision, pairs: pl.DataFrame) -> pl.DataFrame:
    """`pairs` has ids and their `label`."""
    shared = {"origin": decision.kind, NUMBER: str(decision.number), AUTHOR: decision.by, "time": decision.time}
    constants = (pl.lit(value).alias(name) for name, value in shared.items())
    return pairs.select(*IDS, pl.col("label").cast(pl.Int8), pl.lit(0, pl.Int32).alias("round"), *constants)


def _described(labels: pl.DataFrame) -> pl.DataFrame:
    """A file with no decisions lacks their columns, and one that was edited by hand may have blanks in them."""
    blank = (pl.lit(None, pl.String).alias(name) for name in DECISION_COLUMNS if name not in labels.columns)
    return labels.with_columns(blank).with_columns(
        pl.col(NUMBER).cast(pl.Int64, strict=False).fill_null(0), pl.col(AUTHOR, "time").fill_null("")
    )
