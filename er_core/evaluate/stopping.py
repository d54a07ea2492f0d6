"""The stopping signal: whether more labels would help, judged by how much the latest ones changed the result."""

from dataclasses import dataclass

import polars as pl

from er_core.evaluate.metrics import quality
from er_core.resolve.outcome import count_matched

SETTLED_CHANGE = 0.005  # the most that 1 - F1 may be, between the result and the result one window earlier


@dataclass(frozen=True)
class Progress:
    """The last `answers` added or removed `changed` pairs, leaving `matched`. `settled` means more will not help."""

    answers: int
    changed: int
    matched: int
    settled: bool

    def describe(self, linking: bool) -> str:
        what = "links" if linking else "matched pairs"
        answers = f"{self.answers:,} answers" if self.answers != 1 else "answer"
        changed = f"The last {answers} changed {self.changed:,} of {self.matched:,} {what}."
        return changed + " More labels have stopped helping: you can finish." * self.settled


def window(answers: int) -> int:
    """How many of the latest answers the signal looks at. It grows with their number, because gains slow down."""
    return max(50, answers // 2)


class StoppingSignal:
    """Keeps the results of the last window of answers."""

    def __init__(self) -> None:
        self._results: dict[int, pl.DataFrame] = {}

    def note(self, answers: int, frame: pl.DataFrame) -> Progress:
        """Record the links or clusters after this many answers, and compare them with those a window earlier."""
        earlier = [count for count in self._results if count < answers]
        since = max(
            (count for count in earlier if count <= answers - window(answers)), default=min(earlier, default=answers)
        )
        if len(earlier) > 2 and earlier[-1] != since and earlier[-1] < 1.15 * earlier[-2]:
            earlier.pop()  # thin them out, so that memory stays small however long the window
        self._results = {count: self._results[count] for count in earlier if count >= since} | {answers: frame}
        changed, share = change(self._results[since], frame)
        settled = answers - since >= window(answers) and share <= SETTLED_CHANGE
        return Progress(answers - since, changed, count_matched(frame), settled)


def change(before: pl.DataFrame, after: pl.DataFrame) -> tuple[int, float]:
    """How many pairs one result matches and the other does not, and their share of the pairs of both."""
    share = 1 - quality(after, before.rename({"cluster": "entity"}, strict=False))["f1"]
    return round(share * (count_matched(before) + count_matched(after))), share
