"""What each field holds, and how well it tells a result's matches from random pairs."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from rapidfuzz import fuzz, process

from er_core.core.arrays import Floats, Ints
from er_core.core.pairs import Pairs
from er_core.core.records import Field, Records
from er_core.prepare.originals import Originals
from er_core.resolve.outcome import Outcome

_PAIRS, _FEWEST_PAIRS = 1000, 5
_ROWS = 200  # of each table, in which to look for examples and dates
_LONGEST = 100  # characters of a value that are compared or shown
_CUTS = np.arange(10, 101, 10)  # similarities, of 100, at which values might count as agreeing


@dataclass(frozen=True)
class ColumnEvidence:
    """`examples` and `date_orders` are by table. An order is blank where it does not arise.

    `agree` and `differ` are match weights, in log odds. `worth` is how much more often matches agree than random pairs
    do, with a blank as no agreement. All three are 0 for a field that too few matches have.
    """

    field: Field
    examples: tuple[tuple[str, ...], ...]
    date_orders: tuple[str, ...]
    agree: float = 0.0
    differ: float = 0.0
    worth: float = 0.0


def column_evidence(outcome: Outcome, originals: Originals) -> tuple[ColumnEvidence, ...]:
    """The fields that are worth most come first. The weights come from the result, so they hold for any matcher."""
    records, found = outcome.records, []
    matches, strangers = _samples(outcome)
    for field in records.schema.fields:
        heading = next(heading for heading in originals.headings if heading.field == field.name)
        tables = [(rows[:_ROWS], originals.under(heading, rows[:_ROWS])) for rows in originals.samples]
        examples = tuple(
            tuple(cells.drop_nulls().str.head(_LONGEST).unique(maintain_order=True)[:2]) for _, cells in tables
        )
        orders = tuple(_date_order(records, field, *table) if field.kind == "date" else "" for table in tables)
        weights = _weights(*(_similarities(records, field, pairs) for pairs in (matches, strangers)))
        found.append(ColumnEvidence(field, examples, orders, *weights))
    return tuple(sorted(found, key=lambda each: -each.worth))


def _samples(outcome: Outcome) -> tuple[Pairs, Pairs]:
    """Pairs of records: some that the result matches, and some at random that it does not."""
    records, random = outcome.records, np.random.default_rng(0)
    if records.linking:
        matches = records.records_of(outcome.links)
    else:
        rows = outcome.members[1]
        beside = np.flatnonzero(np.diff(outcome.group[rows]) == 0)
        matches = records.records_of(Pairs.of(rows[beside], rows[beside + 1]))
    ends = (0, records.split), (records.split * records.linking, len(records))
    strangers = Pairs.of(*(random.integers(*end, _PAIRS) for end in ends))
    strangers = strangers[~outcome.holds(records.rows_of(strangers))]
    return matches[:: 1 + len(matches) // _PAIRS], strangers


def _date_order(records: Records, field: Field, rows: Ints, written: pl.Series) -> str:
    """How dates such as 03/04/2020 were read."""
    parts = written.str.extract_groups(r"^([0-9]{1,2})[^0-9a-zA-Z]([0-9]{1,2})[^0-9a-zA-Z][0-9]{2}").struct.unnest()
    first, second = (part.cast(pl.Float64).to_numpy() for part in parts)
    if not (unequal := np.abs(first - second) > 0).any():
        return ""
    days = records.numbers[records.record_of_row[rows], records.schema.fields.index(field)]
    month = pl.Series(np.floor(days), nan_to_null=True).cast(pl.Int32).cast(pl.Date).dt.month().to_numpy()
    votes = {"day first": month == second, "month first": month == first, "order unknown": np.isnan(days)}
    return max(votes, key=lambda order: votes[order][unequal].sum())


def _similarities(records: Records, field: Field, pairs: Pairs) -> Floats:
    """From 0 to 100, or NaN where a value is blank."""
    one, other = (records.text[field.name].gather(end).str.head(_LONGEST) for end in (pairs.left, pairs.right))
    filled = (one.is_not_null() & other.is_not_null()).to_numpy()
    texts = (values.fill_null("").to_list() for values in (one, other))
    scorer = fuzz.token_set_ratio if field.kind == "text" else fuzz.ratio
    return np.where(filled, process.cpdist(*texts, scorer=scorer), np.nan)


def _weights(matches: Floats, strangers: Floats) -> tuple[float, float, float]:
    """Values agree from the similarity that best tells the two samples apart (Fellegi and Sunter 1969)."""
    filled = [sample[~np.isnan(sample)] for sample in (matches, strangers)]
    if min(map(len, filled)) < _FEWEST_PAIRS:
        return 0.0, 0.0, 0.0
    by_cut = [((sample[:, None] >= _CUTS).sum(0) + 0.5) / (len(sample) + 1) for sample in filled]
    m, u = (share[np.argmax(by_cut[0] - by_cut[1])] for share in by_cut)
    if m <= u:
        return 0.0, 0.0, 0.0
    return float(np.log(m / u)), float(np.log((1 - m) / (1 - u))), float((m - u) * len(filled[0]) / len(matches))
