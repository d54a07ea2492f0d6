"""`results/fit`: all that a run worked out from its tables, as arrays that are memory-mapped."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from er_core.block.stored_index import StoredIndex
from er_core.compare import shared_fields
from er_core.compare.aggregates import roles
from er_core.core.arrays import Floats, Ints
from er_core.core.pairs import Pairs
from er_core.core.records import Records
from er_core.core.rules import Rules
from er_core.core.texts import Texts
from er_core.errors import UserError
from er_core.lookup.exact_values import ExactValues
from er_core.lookup.stored_entities import StoredEntities
from er_core.match.similarity import Model, Scored, model_check
from er_core.match.similarity.context import StoredContext
from er_core.prepare.corpus import as_lines, corpus_of
from er_core.prepare.originals import Originals
from er_core.prepare.vocabulary import Vocabulary
from er_core.runtime import store

FOLDER = "fit"
LAYOUT = 1
"""Raise it when a change to the tokens, the blocking keys or these classes would misread a fit that is stored."""


@dataclass(frozen=True)
class Fit:
    """`lines` and `numbers` are the records' normalised values. A match has a probability over the `threshold`.

    With one table, the candidates whose left record is `r` have the right ones `partner[partner_start[r]:…]`.
    """

    layout: int
    exact: ExactValues
    vocabulary: Vocabulary
    index: StoredIndex
    lines: Texts
    numbers: Floats
    roles: tuple
    model: Model
    contexts: tuple[StoredContext, ...]
    partner_start: Ints
    partner: Ints
    entities: StoredEntities
    threshold: float


@dataclass(frozen=True)
class Decided:
    """What a run made of its records. `entity` has the id of each row's, and `golden` a row for each in that order."""

    pairs: Pairs
    rules: Rules
    threshold: float
    entity: Ints
    golden: pl.DataFrame | None


class FitWriter:
    """It starts on the index at once, in a thread, since the other results keep only one core busy.

    Only the similarity matcher has a fit, and then not with a ranking.
    """

    def __init__(self, records: Records, scored: object, neighbours: int) -> None:
        self._scored = scored if isinstance(scored, Scored) and isinstance(scored.model, Model) else None
        if self._scored:
            thread = ThreadPoolExecutor(1)
            self._indexed = thread.submit(_indexed, records, neighbours)
            thread.shutdown(wait=False)

    def save(
        self, originals: Originals, names: list[str], types: dict[str, str], decided: Decided, results: Path
    ) -> None:
        """Write the fit into a result's folder."""
        if not (scored := self._scored):
            store.save(None, results / FOLDER)
            return
        records = originals.records
        entities = StoredEntities.of(records, names, decided.entity, decided.golden)
        pairs, lines = Pairs() if records.linking else decided.pairs, Texts.of(as_lines(records.text))
        fit = Fit(
            LAYOUT,
            ExactValues.of(originals, decided.rules, types, entities.of_row),
            *self._indexed.result(),
            lines,
            records.numbers,
            tuple(roles(corpus_of(records), records, shared_fields(records.schema))),
            scored.model,
            scored.contexts,
            np.pad(np.bincount(pairs.left, minlength=len(records)), (1, 0)).cumsum(),
            pairs.right,
            entities,
            decided.threshold,
        )
        store.save(fit, results / FOLDER)


def load_fit(folder: Path) -> Fit:
    if store.holds_none(folder):
        raise UserError(
            f"The result in {folder.parent} was made by dtal or with `rank.feature`, and records cannot be looked up "
            "in such a one. Run the project with the similarity matcher alone."
        )
    try:
        fit = store.load(Fit, folder, mapped=True)
        if fit.layout != LAYOUT:
            raise ValueError
        model_check.check(fit.model)
    except (UserError, ValueError) as error:
        raise UserError(
            f"{folder} is damaged, or is from another release of er. Run the project again to make it anew."
        ) from error
    return fit


def _indexed(records: Records, neighbours: int) -> tuple[Vocabulary, StoredIndex]:
    vocabulary = Vocabulary.of(corpus := corpus_of(records))
    return vocabulary, StoredIndex.of(corpus, vocabulary, records.split, neighbours)
