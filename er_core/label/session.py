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

from er_core.core.labels import NO_LABELS, STATUS, next_round, to_answers
from er_core.core.pairs import IDS, UNSURE, Answers, Pairs
from er_core.core.truth import rows_named
from er_core.errors import UserError
from er_core.evaluate.audit.stored_audit import ORIGIN as AUDITED
from er_core.evaluate.stopping import Progress
from er_core.identity.marked_pairs import by_current_ids, with_sheet_marks
from er_core.label.active_learner import ActiveLearner
from er_core.params import Params
from er_core.pipeline.table import STAGES
from er_core.prepare.originals import Originals
from er_core.project.driver import Driver
from er_core.project.folder import Project
from er_core.project.label_store import add_labels, remove_label, stored_labels
from er_core.publish.exports import questions_sheet

T = TypeVar("T")
Purpose = Literal["label", "review", "audit"]
_SUSPECT = 0.1  # an answer that is more likely than this to be wrong is listed first


@dataclass(frozen=True)
class Question:
    """A pair to label: its key, its two rows and their ids. The row of the user's first table comes first."""

    key: int
    rows: tuple[int, int]
    ids: tuple[str, str]


@dataclass(frozen=True)
class StoredAnswer:
    """A stored answer, with a short text of each record and the probability (`doubt`) that it is wrong."""

    key: int
    label: int | None
    doubt: float
    records: tuple[str, ...]


class Session:
    """Asks the active learner's questions in rounds, or a fixed list of pairs.

    Each round is chosen after learning from every stored label. `fixed` is a frame of ids, for a review or an audit.
    Those use no learner, so that the model cannot bias an audit.
    """

    def __init__(
        self, project: Project, params: Params, purpose: Purpose = "label", fixed: pl.DataFrame | None = None
    ) -> None:
        self.purpose, self._project, self._size = purpose, project, params.learn.round_size
        driver = Driver(project, params)
        with project.locked():
            self._recogniser, tables = driver.settle(), driver.fetch("tables")
            driver.reach("pretrain", kept=STAGES["learn"].needs)
            self.originals = Originals(driver.fetch("validate"), tables)
            self._learner = ActiveLearner(driver, project["cache"]) if purpose == "label" else None
        self._known: dict[int, Question] = {}
        self._assigned: dict[str, Question | None] = {}  # by person
        self._given: dict[str, list[tuple[Question, pl.DataFrame]]] = defaultdict(list)
        self._labels = by_current_ids(self._recogniser, stored_labels(project))
        self._round, self._taught = next_round(self._labels), Answers()
        self._progress_thread = ThreadPoolExecutor(1)
        self._measures: list[Future[Progress]] = []
        self._fixed = [] if fixed is None else self._questions(rows_named(self.originals.records, fixed)[0])
        self._waiting = list(self._fixed)

    def __len__(self) -> int:
        """How many answers this session has stored."""
        return sum(map(len, self._given.values()))

    def close(self) -> None:
        self._progress_thread.shutdown(cancel_futures=True)

    @property
    def labels(self) -> int:
        """How many pairs have a label, from any session."""
        return self._labels.n_unique(IDS)

    def left_to_ask(self) -> int | None:
        """How many of a fixed list's questions are left. None with an active learner, which has no set end."""
        return None if self._learner else len(self._waiting)

    def question(self, person: str = "") -> Question | None:
        """What this person is to answer now, or None when nothing is left. Two people get different questions."""
        if self._assigned.get(person) not in self._waiting:
            others = [held for other, held in self._assigned.items() if other != person]
            if self._learner and all(question in others for question in self._waiting):
                self._start_round(self._learner, self._size + sum(held in self._waiting for held in others))
            free = [question for question in self._waiting if question not in others]
            self._assigned[person] = next(iter(free or self._waiting), None)
        return self._assigned[person]

    def prepare(self) -> None:
        """Do the first round's one-off work now, so that nobody waits for it between two answers."""
        self.originals.lines([0])
        if self._learner and not self._waiting:
            self._learner.warm_up()
            self._progress_thread.submit(self._learner.earlier_progress(self._labels))
            self._start_round(self._learner, self._size)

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

    def answer(self, question: Question, label: int | None, person: str = "") -> None:
        """Store an answer on disk: 1, 0, or None for unsure. It overrides any earlier one."""
        origin = AUDITED if self.purpose == "audit" else "asked"
        row = pl.DataFrame([(*question.ids, label, self._round, origin)], NO_LABELS.schema, orient="row")
        stored = add_labels(self._project, self._recogniser, row)
        self._given[person].append((question, stored[-1]))
        if len(stored) == len(self._labels) + 1:
            self._labels = pl.concat([self._labels, by_current_ids(self._recogniser, stored[-1])], how="diagonal")
            answered = {question.ids}
        else:  # another process is asking the same questions in the same order
            before, self._labels = len(self._labels), by_current_ids(self._recogniser, stored)
            answered = {question.ids, *self._pairs_of(self._labels[before:])}
            random.shuffle(self._waiting)
        self._waiting = [other for other in self._waiting if other.ids not in answered]

    def can_undo(self, person: str = "") -> bool:
        return bool(self._given.get(person))

    def undo(self, person: str = "") -> bool:
        """Take back this person's last answer, if there is one, and ask them that question again."""
        if not self.can_undo(person):
            return False
        question, stored = self._given[person][-1]
        remove_label(self._project, stored)
        self._given[person].pop()
        self._read_labels()
        if question.ids not in self._pairs_of(self._labels.filter(pl.col(STATUS).is_null())):
            self._waiting = [question, *(other for other in self._waiting if other != question)]
            self._assigned[person] = question
        return True

    def leave(self, person: str) -> bool:
        """Remove a person from the session, and return whether they were the last."""
        self._assigned.pop(person, None)
        return not self._assigned

    def earlier(self, count: int) -> list[StoredAnswer]:
        """Stored answers, suspect ones first and then the latest. With a fixed list, only the answers to it."""
        self._read_labels()
        self._learn()
        answers = self._taught
        doubt = self._learner.doubts() if self._learner else np.zeros(len(answers))
        order = np.lexsort((-doubt, -answers.round, -doubt * (doubt > _SUSPECT)))
        if not self._learner:
            order = order[np.isin(answers.pairs.keys[order], [question.key for question in self._fixed])]
        return [
            StoredAnswer(
                question.key,
                None if answers.label[at] == UNSURE else int(answers.label[at]),
                float(doubt[at]),
                tuple(map(self.originals.in_brief, question.rows)),
            )
            for at, question in zip(order, self._questions(answers.pairs[order[:count]]), strict=False)
        ]

    def progress(self) -> tuple[Progress | None, bool]:
        """The latest measure of what the answers changed, and whether a newer one is being computed."""
        done = [measure for measure in self._measures if measure.done()]
        return (done[-1].result() if done else None), len(done) < len(self._measures)

    def _start_round(self, learner: ActiveLearner, count: int) -> None:
        self._learn()
        self._round = next_round(self._labels)
        self._waiting = self._questions(learner.questions(count))
        self._measure(learner.progress(self._labels))

    def _read_labels(self) -> None:
        self._labels = by_current_ids(self._recogniser, stored_labels(self._project))

    def _pairs_of(self, labels: pl.DataFrame) -> set[tuple[str, str]]:
        """Within one table, a question may name its records either way round."""
        pairs = set(labels.select(IDS).rows())
        return pairs if self.originals.records.linking else pairs | {(other, one) for one, other in pairs}

    def _learn(self) -> None:
        self._taught = to_answers(self.originals.records, self._labels)
        if self._learner:
            self._learner.teach(self._taught)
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
