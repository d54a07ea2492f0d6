"""A run's entities, and what they become with a merge or a split. Nothing here is stored."""

import getpass
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from er_core.core.arrays import Floats, Ints
from er_core.core.decisions import IS_DECISION, EntityDecision, as_labels, decisions_in
from er_core.core.labels import in_force, named, to_answers
from er_core.core.pairs import Answers, Pairs
from er_core.errors import UserError
from er_core.evaluate.entity_index import EntityIndex
from er_core.evaluate.missed_merges import missed_merges
from er_core.evaluate.named_rows import names_of, rows_called
from er_core.label.entities.change import Change, grouped, regrouped
from er_core.label.entities.entity import Entity, Member
from er_core.label.entities.intents import Intent, first_labels, further_labels
from er_core.label.entities.record_search import RecordSearch
from er_core.params import Params
from er_core.pipeline.run import Run
from er_core.pipeline.stage_call import StageInputs
from er_core.pipeline.stages.deciding import outcome_of, resolve
from er_core.pipeline.stages.publishing import golden_options
from er_core.pipeline.table import HISTORY, STAGES
from er_core.prepare.originals import Originals
from er_core.publish.entities import name_entities
from er_core.publish.golden.golden_table import golden

NEEDS = ("tables", "labels", "validate", "block", "learn", "rank", "resolve", HISTORY)
_TRIES = 5


@dataclass(frozen=True, eq=False)
class Editor:
    """`values` has the `NEEDS` of a run."""

    params: Params
    values: dict[str, Any]
    originals: Originals
    search: RecordSearch

    @classmethod
    def of(cls, run: Run) -> "Editor":
        values = {name: run.fetch(name) for name in NEEDS}
        originals = Originals(values["validate"], values["tables"])
        return cls(run.params, values, originals, RecordSearch(originals))

    @cached_property
    def index(self) -> EntityIndex:
        """The entities have the ids that publishing would give them."""
        entities = name_entities(self.originals.records, self.values["resolve"].frame, self.values[HISTORY])
        return EntityIndex(outcome_of(self.values.__getitem__), self.originals, entities.ids)

    @cached_property
    def decisions(self) -> dict[EntityDecision, Ints]:
        """Every decision, oldest first, with the rows that its labels in force name."""
        labels, found = self.values["labels"], {}
        current = in_force(self.originals.records, labels).filter(IS_DECISION)
        for decision in decisions_in(labels):
            own = current.filter(decision.is_among(current)).sort("label", "left", descending=[True, False])
            rows = own["left"].append(own["right"]).unique(maintain_order=True).to_numpy()
            found[replace(decision, ids=tuple(names_of(self.originals, rows)))] = rows
        return found

    @cached_property
    def missed_merges(self) -> tuple[Pairs, Floats]:
        return missed_merges(self.index, self.values["resolve"].cardinality)

    @property
    def taught(self) -> int:
        """How many labels the matcher learns from. One that a decision overrides is not among them."""
        return len(self.values["learn"].answers.taught)

    def rows(self, ids: Sequence[object]) -> Ints:
        """The ids may be given one by one, or as one list."""
        ids = ids[0] if len(ids) == 1 and isinstance(ids[0], list | tuple) else ids
        return rows_called(self.originals, [str(each) for each in ids])

    def decisions_about(self, rows: Ints) -> tuple[EntityDecision, ...]:
        return tuple(decision for decision, own in self.decisions.items() if np.isin(own, rows).any())

    def decision(self, number: int | None) -> EntityDecision:
        """The decision with this number or, by default, the last."""
        if not self.decisions:
            raise UserError("There is no merge or split to undo.")
        if not (found := [each for each in self.decisions if number in (None, each.number)]):
            raise UserError(
                f"There is no decision {number}. Give one of: {', '.join(str(each.number) for each in self.decisions)}."
            )
        return found[-1]

    def show(self, record_id: object) -> Entity:
        index, [row] = self.index, self.rows([record_id])
        rows = np.array(list(reasons := index.reasons(int(row))))
        lines, entity = self.originals.lines(list(reasons)), int(index.entity[row])
        described = zip(names_of(self.originals, rows), index.confidence[rows].tolist(), reasons.values(), strict=True)
        members = (Member(*own, {line.name: line.values[at] for line in lines}) for at, own in enumerate(described))
        table = golden(self.originals, pl.Series(index.entity), golden_options(self.params)).table
        best = table.filter(pl.nth(0) == entity)[:, 2:].row(0, named=True)
        return Entity(entity, tuple(members), best, self.decisions_about(rows))

    def decide(self, intent: Intent, by: str | None) -> tuple["Editor", pl.DataFrame]:
        """The entities once the intent is met, and the labels that hold it."""
        answers = first_labels(self.index, intent)
        for _ in range(_TRIES):
            labels = self._labels_for(intent, answers, by)
            after = self.with_labels(pl.concat([self.values["labels"], labels], how="diagonal_relaxed"))
            if not len(more := further_labels(self.index, after.index, intent)):
                return after, labels
            answers = answers.overridden_by(more)
        raise UserError(
            f"That {intent.kind} cannot be obeyed along with the other labels. Check those of these records."
        )

    def labels_without(self, decision: EntityDecision) -> pl.DataFrame:
        return self.values["labels"].filter(~decision.is_among(self.values["labels"]))

    def with_labels(self, labels: pl.DataFrame) -> "Editor":
        """The same scores, resolved with these labels."""
        learned = self.values["learn"]
        answers = learned.answers.taught.overridden_by(to_answers(self.originals.records, labels))
        values = self.values | {"labels": labels, "learn": replace(learned, answers=answers)}
        values["resolve"] = resolve(StageInputs(STAGES["resolve"], self.params, values.__getitem__))
        return replace(self, values=values)

    def change_by(self, intent: Intent, after: "Editor") -> Change:
        """What the last decision of `after` did."""
        own, before = np.append(intent.together, intent.others), self.index.outcome.answers.sure
        now = after.index.outcome.answers
        overrode = np.count_nonzero(now.label[now.pairs.find(before.pairs)] != before.label)
        unasked = regrouped(intent.applied_to(self.index.entity), after.index.entity)
        # Records of one table that are left with no link are alone, as they must be.
        unasked = unasked[~(np.isin(unasked, own) & (after.index.size[unasked] == 1))]
        entities, others = grouped(after.index, own), grouped(after.index, unasked)
        entities = {entity: ids for entity, ids in entities.items() if entity not in others}
        return Change(after.decision(None), entities, others, overrode=int(overrode))

    def change_without(self, decision: EntityDecision, after: "Editor") -> Change:
        """What undoing a decision did."""
        entities = grouped(after.index, self.decisions[decision])
        others = grouped(after.index, regrouped(self.index.entity, after.index.entity))
        return Change(decision, entities, {key: ids for key, ids in others.items() if key not in entities}, undone=True)

    def _labels_for(self, intent: Intent, answers: Answers, by: str | None) -> pl.DataFrame:
        number = 1 + max((each.number for each in self.decisions), default=0)
        now = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        pairs = named(self.originals.records, answers.pairs).with_columns(label=answers.label)
        return as_labels(EntityDecision(number, intent.kind, _login_name() if by is None else by, now), pairs)


def _login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container may run as a user who has no name
        return ""
