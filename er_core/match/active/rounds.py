"""Rounds of questions and answers. A learner knows nothing of who answers, and a labeller nothing of the model."""

from collections.abc import Callable, Iterator
from typing import Any, Protocol

from er_core.core.arrays import Floats, Ints
from er_core.core.pairs import Answers, Pairs

Labeller = Callable[[Pairs], Ints]
"""Gives 1, 0 or `UNSURE` for each pair of rows."""


class Asker(Protocol):
    """What `rounds` needs. What it knows is a function of the answers that it was last taught."""

    def teach(self, answers: Answers) -> None:
        """Learn from all the answers so far."""

    def questions(self, count: int) -> Pairs:
        """The unanswered pairs of rows that are most worth asking about; fewer when they run out."""

    def round_size(self, most: int) -> int:
        """How many questions it would ask before it learns again."""


class Learner(Asker, Protocol):
    """What a matcher offers for active learning."""

    def logits(self) -> Floats:
        """The log odds that each candidate is a match."""

    def scored(self) -> Any:
        """Those log odds with the model that gives them, as the matcher's `Scored`."""

    def logits_later(self) -> Callable[[], Floats]:
        """A function that gives the present log odds, in any thread, whatever has been taught by then."""

    def doubts(self) -> Floats:
        """For each answer last taught, the probability that it is wrong. It is 0 for unsure."""

    def warm_up(self) -> None:
        """Load what the first round would have to. Call `teach` afterwards."""


def rounds(learner: Asker, answers: Answers, labeller: Labeller, budget: int, size: int) -> Iterator[Answers]:
    """Top the answers up to `budget`, and yield them at the start and after each round, once they are learned.

    A round has `size` questions. The learner may take them a few at a time, and learn in between.
    """
    learner.teach(answers)
    yield answers
    while (end := min(budget, len(answers) + size)) > (start := len(answers)):
        while len(answers) < end and len(asked := learner.questions(min(learner.round_size(size), end - len(answers)))):
            answers = answers.with_round(asked, labeller(asked), new=len(answers) == start)
            learner.teach(answers)
        if len(answers) == start:
            return
        yield answers
