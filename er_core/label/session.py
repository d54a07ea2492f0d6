"""A labelling session for one person or several, independent of the page or prompt that shows it."""

import random
import time
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import Literal, TypeVar

import numpy as np
import polars as pl

from er_core.core.decisions import IS_DECISION
from er_core.core.labels import DOUBTFUL, NO_LABELS, STATUS, next_round, to_answers
from er_core.core.pairs import IDS, UNSURE, Answers, Pairs
from er_core.core.truth import rows_named
from er_core.errors import UserError
from er_core.evaluate.audit.stored_audit import ORIGIN as AUDITED
from er_core.evaluate.stopping import Progress
from er_core.identity.marked_pairs import by_current_ids, with_sheet_marks
from er_core.label.active_learner import ActiveLearner
from er_core.label.earlier_answers import EarlierAnswers
from er_core.label.entities.project_entities import ProjectEntities
from er_core.params import Params
from er_core.pipeline.table import STAGES
from er_core.prepare.originals import Originals
from er_core.project.driver import Driver
from er_core.project.folder import Project
from er_core.project.label_store import add_labels, remove_label, stored_labels
from er_core.publish.exports import questions_sheet

T = TypeVar("T")
Purpose = Literal["label", "review", "audit", "entities"]


@dataclass(frozen=True)
class Question:
    """A pair to label: its key, its two rows and their ids. The row of the user's first table comes first."""

    key: int
    rows: tuple[int, int]
    ids: tuple[str, str]


@dataclass(frozen=True)
class StoredAnswer:
    """A stored 1, 0 or `UNSURE`, with the probability (`doubt`) that it is wrong and a short text of each record."""

    key: int
    label: int
    doubt: float
    records: tuple[str, ...]


class Session:
    """Asks the active learner's questions in rounds, or a fixed list of pairs.

    Each round is chosen after learning from every stored label. `fixed` is a frame of ids, for a review or an audit.
    Those use no learner, so that the model cannot bias an audit, and ask only the pairs that have no answer yet.
    A session for `entities` asks nothing.
    """

    def __init__(
        self, project: Project, params: Params, purpose: Purpose = "label", fixed: pl.DataFrame | None = None
    ) -> None:
        self.purpose, self.project, self._size = purpose, project, params.learn.round_size
        driver = Driver(project, params)
        with project.locked():
            self._recogniser, tables = driver.settle(), driver.fetch("tables")
            driver.reach("pretrain", kept=STAGES["learn"].needs)
            self.originals = Originals(driver.fetch("validate"), tables)
            self._learner = ActiveLearner(driver, project["cache"]) if purpose == "label" else None
        self.linking, self.exhausted = self.originals.records.linking, False
        self.entities = ProjectEntities(project, publish=False)
        self._known: dict[int, Question] = {}
        self._assigned: dict[str, Question | None] = {}  # by person
        self._given: dict[str, list[tuple[Question, pl.DataFrame]]] = defaultdict(list)
        self._stored = stored_labels(project)
        self._labels = by_current_ids(self._recogniser, self._stored)
        self._earlier: EarlierAnswers | None = None
        self._round, self._taught = next_round(self._labels), Answers()
        self._progress_thread = ThreadPoolExecutor(1)
        self._measures: list[Future[Progress]] = []
        self._fixed = [] if fixed is None else self._questions(rows_named(self.originals.records, fixed)[0])
        answered = self._pairs_of(self._labels.filter(pl.col(STATUS).ne_missing(DOUBTFUL)))
        self._waiting = [question for question in self._fixed if question.ids not in answered]

    def __len__(self) -> int:
        """How many answers this session has stored."""
        return sum(map(len, self._given.values()))

    def close(self) -> None:
        """Free the tables and the learner, since updating the results needs that memory."""
        self._progress_thread.shutdown(cancel_futures=True)
        del self.originals, self._recogniser, self.entities
        self._learner = self._earlier = None

    @property
    def labels(self) -> int:
        """How many pairs have been answered, in any session."""
        return self._labels.filter(~IS_DECISION).n_unique(IDS)

    def left_to_ask(self) -> int | None:
        """How many of a fixed list's questions are left. None with an active learner, which has no set end."""
        return None if self.purpose == "label" else len(self._waiting)

    def question(self, person: str = "") -> Question | None:
        """What this person is to answer now, or None when nothing is left. Two people get different questions."""
        if self._assigned.get(person) not in self._waiting:
            others = [held for other, held in self._assigned.items() if other != person]
            if self._learner and all(question in others for question in self._waiting):
                self._choose_questions(self._learner, sum(held in self._waiting for held in others))
            free = [question for question in self._waiting if question not in others]
            self._assigned[person] = next(iter(free or self._waiting), None)
        self.exhausted = self._assigned[person] is None
        return self._assigned[person]

    def prepare(self) -> None:
        """Do the first round's one-off work now, so that nobody waits for it between two answers."""
        self.originals.lines([0])
        if self._learner and not self._waiting:
            self._learner.warm_up()
            self._progress_thread.submit(self._learner.earlier_progress(self._labels))
            self._choose_questions(self._learner)

    def to_export(self, count: int) -> pl.DataFrame:
        """A sheet of the next questions, to be answered elsewhere."""
        if self._learner:
            self._learn()
            pairs = self._learner.questions(count)
        else:
            pairs = Pairs.from_keys(np.array([question.key for question in self._waiting[:count]], np.int64))
        return with_sheet_marks(self._recogniser, questions_sheet(self.originals, pairs))

    def asked(self, key: str) -> Question:
        """Look up a question that this session has asked, or listed among the earlier answers."""
        if not key.isdecimal() or int(key) not in self._known:
            raise UserError("That question is from another session. Reload the page.")
        return self._known[int(key)]

    def label_of(self, question: Question) -> int | None:
        """The pair's answer on disk now: 1, 0 or `UNSURE`. None if it has none, or is to be asked again."""
        self._take_in(stored_labels(self.project))
        own = pl.col("left_id").is_in(question.ids) & pl.col("right_id").is_in(question.ids)
        rows = self._labels.filter(own, pl.col(STATUS).ne_missing(DOUBTFUL)).select(*IDS, "label", STATUS).rows()
        # Two tables may share ids, so there the order matters.
        latest = [row[2:] for row in rows if row[:2] == question.ids or not self.linking][-1:]
        return next((UNSURE if label is None else label for label, status in latest if not status), None)

    def answer(self, question: Question, label: int | None, person: str = "") -> None:
        """Store an answer on disk: 1, 0, or None for unsure. It overrides any earlier one."""
        origin = AUDITED if self.purpose == "audit" else "asked"
        row = pl.DataFrame([(*question.ids, label, self._round, origin)], NO_LABELS.schema, orient="row")
        stored = add_labels(self.project, self._recogniser, row)
        self._given[person].append((question, stored[-1]))
        self._take_in(stored, own=1)

    def offer(self, question: Question, label: int, was: int | None, person: str = "") -> int | None:
        """Store 1, 0 or `UNSURE` for a pair whose answer `was` that when it was shown. Nothing is stored twice.

        If the pair has been answered since, as in another tab, that answer stays and is returned.
        """
        with self.project.locked("labels"):
            if (stored := self.label_of(question)) not in (None, was):
                return stored
            if stored != label:
                self.answer(question, None if label == UNSURE else label, person)
        return None

    def can_undo(self, person: str = "") -> bool:
        return bool(self._given.get(person))

    def undo(self, person: str = "") -> Question | None:
        """Take back this person's last answer, and return its pair. They are asked it again unless it has another."""
        if not self.can_undo(person):
            return None
        question, stored = self._given[person][-1]
        remove_label(self.project, stored)
        self._given[person].pop()
        if self.label_of(question) is None:
            self._waiting = [question, *(other for other in self._waiting if other != question)]
            self._assigned[person] = question
        return question

    def earlier(self, count: int, search: str = "", first: Question | None = None) -> list[StoredAnswer]:
        """Stored answers that a search finds, suspect ones first. With a fixed list, only the answers to it."""
        self._take_in(stored_labels(self.project))
        if not self._earlier:
            self._learn()
            doubt = self._learner.doubts() if self._learner else np.zeros(len(self._taught))
            listed = np.isin(self._taught.pairs.keys, [question.key for question in self._fixed]) | bool(self._learner)
            self._earlier = EarlierAnswers(self.originals, self._taught[listed], doubt[listed])
        answers, doubt, found = self._earlier.answers, self._earlier.doubt, self._earlier.find(search)
        if first:
            found = found[np.argsort(answers.pairs.keys[found] != first.key, kind="stable")]
        return [
            StoredAnswer(
                each.key, int(answers.label[at]), float(doubt[at]), tuple(map(self.originals.in_brief, each.rows))
            )
            for at, each in zip(found, self._questions(answers.pairs[found[:count]]), strict=False)
        ]

    def progress(self) -> tuple[Progress | None, bool]:
        """The latest measure of what the answers changed, and whether a newer one is being computed."""
        done = [measure for measure in self._measures if measure.done()]
        return (done[-1].result() if done else None), len(done) < len(self._measures)

    def _choose_questions(self, learner: ActiveLearner, held: int = 0) -> None:
        self._learn()
        if (left := self._size - (self._labels["round"] == self._round).sum()) <= 0:
            self._round, left = next_round(self._labels), self._size
        self._waiting = self._questions(learner.questions(learner.round_size(int(left)) + held))
        self._measure(learner.progress(self._labels))

    def _take_in(self, stored: pl.DataFrame, own: int = 0) -> None:
        """Follow the rows on disk, of which the last `own` are this session's, and ask none of their pairs again."""
        if stored is self._stored or stored.equals(self._stored):
            return
        known = len(self._stored) if stored[: len(self._stored)].equals(self._stored) else 0
        located = by_current_ids(self._recogniser, stored[known:])
        new = located if known else located.join(self._labels, on=[*IDS, "label", "time"], how="anti", nulls_equal=True)
        self._labels = pl.concat([self._labels[:known], located], how="diagonal_relaxed", rechunk=True)
        self._stored, self._earlier, answered = stored, None, self._pairs_of(new)
        self._waiting = [question for question in self._waiting if question.ids not in answered]
        if len(new) > own:  # another process is asking the same questions in the same order
            random.shuffle(self._waiting)

    def _pairs_of(self, labels: pl.DataFrame) -> set[tuple[str, str]]:
        """Within one table, a question may name its records either way round."""
        pairs = set(labels.select(IDS).rows())
        return pairs if self.linking else pairs | {(other, one) for one, other in pairs}

    def _learn(self) -> None:
        answers = to_answers(self.originals.records, self._labels)
        self._taught = answers.taught
        if self._learner:
            self._learner.teach(answers)
            if self._labels[STATUS].count():  # otherwise no record was edited
                self._learner.note_labels(self._labels)

    def _measure(self, measure: Callable[[], Progress]) -> None:
        """Measure in the background. On a large table rounds outpace the measures, so only the latest is queued."""
        started = [earlier for earlier in self._measures if not earlier.cancel()]
        self._measures = [*started[-2:], self._progress_thread.submit(_after_a_pause, measure)]

    def _questions(self, pairs: Pairs) -> list[Question]:
        left, right = self.originals.records.ends(pairs)
        rows = zip(left.tolist(), right.tolist(), strict=True)
        ids = zip(self.originals.ids(left), self.originals.ids(right), strict=True)
        questions = list(map(Question, pairs.keys.tolist(), rows, ids))
        self._known |= {question.key: question for question in questions}
        return questions


def _after_a_pause(work: Callable[[], T]) -> T:
    """Wait a moment before the work, so that the main thread can send the next question without sharing the GIL."""
    time.sleep(0.03)
    return work()
