"""A session of questions, for one person or several. It knows nothing of the screen that asks them."""

import random
import time
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Literal, TypeVar

import numpy as np
import polars as pl

from er_core.core.labels import MARKS, named, next_round, to_answers
from er_core.core.pairs import IDS, UNSURE, Answers, Pairs
from er_core.core.truth import rows_named
from er_core.errors import UserError
from er_core.evaluate.audit.stored_audit import ORIGIN as AUDITED
from er_core.evaluate.stopping import Progress
from er_core.label.active_learner import ActiveLearner
from er_core.params import Params
from er_core.pipeline.table import STAGES
from er_core.prepare.originals import Originals
from er_core.project.driver import Driver
from er_core.project.folder import Project
from er_core.project.label_store import labels_after_adding, remove_label, stored_labels

T = TypeVar("T")
Purpose = Literal["label", "review", "audit"]
_WORTH_A_LOOK = 0.1  # the doubt above which an answer is listed ahead of later ones


@dataclass(frozen=True)
class Question:
    """A pair of rows by its key, and the rows and their ids with the user's first table first."""

    key: int
    rows: tuple[int, int]
    ids: tuple[str, str]


@dataclass(frozen=True)
class Earlier:
    """A stored answer, the start of its two records, and how sure the model is of the opposite."""

    key: int
    label: int | None
    doubt: float
    records: tuple[str, ...]


class Session:
    """The learner's questions, a round at a time and each round knowing every stored label, or else the `agenda`.

    An agenda is a frame of ids. An audit's is answered with no learner, so that the model has no say in the answers.
    """

    def __init__(
        self, project: Project, params: Params, purpose: Purpose = "label", agenda: pl.DataFrame | None = None
    ) -> None:
        self.purpose, self._project, self._size = purpose, project, params.learn.round_size
        driver = Driver(project, params)
        with project.locked():
            tables = driver.fetch("tables")
            driver.reach("pretrain", kept=STAGES["learn"].needs)
            self.originals = Originals(driver.fetch("validate"), tables)
            self._learner = ActiveLearner(driver, project["cache"]) if purpose == "label" else None
        self._known: dict[int, Question] = {}
        self._held: dict[str, Question | None] = {}  # by person
        self._given: dict[str, list[tuple[Question, pl.DataFrame]]] = defaultdict(list)
        self._labels = stored_labels(project)
        self._round, self._taught = next_round(self._labels), Answers()
        self._measurer, self._marker = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
        self._marks: dict[int, tuple[Future[pl.DataFrame], int]] = {}
        self._measures: list[Future[Progress]] = []
        self._agenda = [] if agenda is None else self._questions(rows_named(self.originals.records, agenda)[0])
        self._waiting = list(self._agenda)

    def __len__(self) -> int:
        """How many answers this session has stored."""
        return sum(map(len, self._given.values()))

    def close(self) -> None:
        self._measurer.shutdown(cancel_futures=True)
        self._marker.shutdown(cancel_futures=True)

    @property
    def labels(self) -> int:
        """How many pairs have an answer, whoever gave it."""
        return self._labels.n_unique(IDS)

    def left_to_ask(self) -> int | None:
        """Of an agenda. The learner's questions have no such end."""
        return None if self._learner else len(self._waiting)

    def question(self, person: str = "") -> Question | None:
        """What this person is to answer now, or None when nothing is left. Two people get different questions."""
        if self._held.get(person) not in self._waiting:
            others = [held for other, held in self._held.items() if other != person]
            if self._learner and all(question in others for question in self._waiting):
                self._start_round(self._learner, self._size + sum(held in self._waiting for held in others))
            free = [question for question in self._waiting if question not in others]
            self._held[person] = next(iter(free or self._waiting), None)
        return self._held[person]

    def prepare(self) -> None:
        """Do now what only the first round has to do, so that nobody waits for it between two answers."""
        self.originals.lines([0])
        if self._learner and not self._waiting:
            self._learner.warm_up()
            self._measurer.submit(self._learner.look_back(self._labels))
            self._start_round(self._learner, self._size)

    def to_export(self, count: int) -> Pairs:
        """The next questions, to be answered elsewhere."""
        if not self._learner:
            return Pairs.from_keys(np.array([question.key for question in self._waiting[:count]], np.int64))
        self._learn()
        return self._learner.questions(count)

    def asked(self, key: str) -> Question:
        """A question that this session has put, or listed among the earlier answers."""
        if not key.isdecimal() or int(key) not in self._known:
            raise UserError("That question is from another session. Reload the page.")
        return self._known[int(key)]

    def answer(self, question: Question, label: int | None, person: str = "") -> None:
        """Put an answer on the disk: 1, 0, or None for unsure. It overrules any earlier one."""
        rows, place = self._marks[question.key]
        origin = pl.lit(AUDITED if self.purpose == "audit" else "asked")
        row = rows.result()[place].with_columns(label=pl.lit(label, pl.Int8), round=self._round, origin=origin)
        before, self._labels = len(self._labels), labels_after_adding(self._project, row)
        self._given[person].append((question, self._labels[-1]))
        answered = {question.ids, *self._labels[before:].select(IDS).rows()}
        self._waiting = [other for other in self._waiting if other.ids not in answered]
        if len(self._labels) > before + 1:  # another process is asking the same questions in the same order
            random.shuffle(self._waiting)

    def can_undo(self, person: str = "") -> bool:
        return bool(self._given.get(person))

    def undo(self, person: str = "") -> bool:
        """Take back this person's last answer, if there is one, and put its question to them again."""
        if not self.can_undo(person):
            return False
        question, stored = self._given[person][-1]
        remove_label(self._project, stored)
        self._given[person].pop()
        self._labels = stored_labels(self._project)
        if self._labels.join(stored, on=[*IDS, *MARKS[:2]]).is_empty():
            self._waiting = [question, *(other for other in self._waiting if other != question)]
            self._held[person] = question
        return True

    def leave(self, person: str) -> bool:
        """Whether that was the last person."""
        self._held.pop(person, None)
        return not self._held

    def earlier(self, count: int) -> list[Earlier]:
        """Stored answers: first those that the model finds suspect, and then the latest. An agenda has only its own."""
        self._labels = stored_labels(self._project)
        self._learn()
        answers = self._taught
        doubt = self._learner.doubts() if self._learner else np.zeros(len(answers))
        order = np.lexsort((-doubt, -answers.round, -doubt * (doubt > _WORTH_A_LOOK)))
        if not self._learner:
            order = order[np.isin(answers.pairs.keys[order], [question.key for question in self._agenda])]
        return [
            Earlier(
                question.key,
                None if answers.label[at] == UNSURE else int(answers.label[at]),
                float(doubt[at]),
                tuple(map(self.originals.in_brief, question.rows)),
            )
            for at, question in zip(order, self._questions(answers.pairs[order[:count]]), strict=False)
        ]

    def progress(self) -> tuple[Progress | None, bool]:
        """The latest measure of what the answers changed, and whether a later one is on its way."""
        done = [measure for measure in self._measures if measure.done()]
        return (done[-1].result() if done else None), len(done) < len(self._measures)

    def _start_round(self, learner: ActiveLearner, count: int) -> None:
        self._learn()
        self._round = next_round(self._labels)
        self._waiting = self._questions(learner.questions(count))
        self._measure(learner.progress(self._labels))

    def _learn(self) -> None:
        self._taught = to_answers(self.originals.records, self._labels)
        if self._learner:
            self._learner.teach(self._taught)

    def _measure(self, measure: Callable[[], Progress]) -> None:
        """Off the path to the next question. On a large table rounds outrun it, and only the latest waits its turn."""
        started = [earlier for earlier in self._measures if not earlier.cancel()]
        self._measures = [*started[-2:], self._measurer.submit(_shortly, measure)]

    def _questions(self, pairs: Pairs) -> list[Question]:
        left, right = self.originals.records.ends(pairs)
        rows = zip(left.tolist(), right.tolist(), strict=True)
        ids = zip(self.originals.ids(left), self.originals.ids(right), strict=True)
        questions = list(map(Question, pairs.keys.tolist(), rows, ids))
        self._known |= {question.key: question for question in questions}
        # What a label keeps of its records is worked out while the person reads.
        marks = self._marker.submit(_shortly, partial(named, self.originals.records, pairs))
        self._marks |= {question.key: (marks, place) for place, question in enumerate(questions)}
        return questions


def _shortly(work: Callable[[], T]) -> T:
    """Let the next question go out first: two threads take turns at the interpreter."""
    time.sleep(0.03)
    return work()
