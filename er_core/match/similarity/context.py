"""A pair among its rivals and its neighbours. This generalises the ranking feature of Nguyen and Ichise (2016)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from er_core.compare.features import (
    OWN,
    RIVALS,
    TABLE,
    TABLES_START,
    TASK,
    TASK_START,
    TRIANGLES,
    TRIANGLES_START,
    OfTable,
    OfTask,
)
from er_core.core.arrays import Bytes, Floats, Ints
from er_core.core.graph import Graph
from er_core.core.logistic import sigmoid
from er_core.core.pairs import Pairs
from er_core.runtime.kernels import kernel, prefetch
from er_core.runtime.parallel import in_batches

# The scores by which pairs are ranked: the log odds now and after the first pass, those of the match weights, and the
# similarity of the trigrams and of the name-like field, from -10 to 10.
NOW, FIRST, FIELDS, TEXT, NAME = range(5)
SCORES = 5
_BINS = 128  # of a histogram of scores, from -16 to 16
_FLOOR = -14.0  # the score of a rival that is not there
_AHEAD = 12  # pairs, whose records are fetched from memory in good time
_MOST_NEIGHBOURS = 200  # of a record, among which shared ones are counted


class Scores(NamedTuple):
    """Each pair's records, scores and `Triangles`."""

    left: Ints
    right: Ints
    scores: Floats
    probability: Floats
    odds: Floats
    triangles: Floats

    @classmethod
    def of(cls, pairs: Pairs, scores: Floats, graph: Graph | None, others: Floats | None = None) -> "Scores":
        """The graph's first edges are the pairs. Any further ones have the probabilities `others`."""
        probability, odds = sigmoid(scores[:, NOW]), np.exp(np.minimum(scores[:, NOW], 15))
        of_edges = probability if others is None else np.append(probability, others)
        triangles = _triangles_of(pairs, graph, of_edges) if graph else np.zeros((0, len(TRIANGLES)), np.float32)
        return cls(pairs.left, pairs.right, scores, probability, odds, triangles)

    def cut(self, batch: slice) -> "Scores":
        return Scores._make(array[batch] for array in self)


class Context(NamedTuple):
    """How the scores stand around each record and in each table."""

    best: Floats  # by record and score: the three highest
    mass: Floats  # by record: the sum of its pairs' probabilities, and of their odds
    table: Bytes  # by record
    of_tables: Floats
    of_task: Floats
    tails: Floats  # by table, score (`NOW` or `TEXT`) and bin: the three `*_tail` features


def context(
    pairs: Pairs, scores: Floats, graph: Graph | None, count: int, split: int, known: Sequence[float]
) -> tuple[Scores, Context]:
    """The context of `pairs` of `count` records, of which `split` are the first table's. One table has a `graph`.

    `known` has the features of the task from `seed_shift` to `name_clashes`.
    """
    of_pairs = Scores.of(pairs, scores, graph)
    probability, odds = of_pairs.probability, of_pairs.odds
    best, mass = np.full((count, SCORES, 3), _FLOOR, np.float32), np.zeros((count, 2))
    _gather(pairs.left, pairs.right, scores, probability, odds, best, mass)
    linking = split < count
    tables = (slice(split), slice(split, count)) if linking else (slice(count),)
    lead, typical = np.zeros((count, SCORES), np.float32), np.zeros(SCORES)
    _leads(pairs.left, pairs.right, scores, probability, best, lead, typical)
    samples = [slice(table.start, table.stop, 1 + len(best[table]) // 10_000) for table in tables]
    of_tables = np.array([_of_table(best[each], mass[each, 0], lead[each]) for each in samples], np.float32)
    tails = np.array([[_tails(best[each, score]) for score in (NOW, TEXT)] for each in samples], np.float32)
    of_task = OfTask._make(
        [
            *typical[[FIRST, TEXT, NAME]] / (probability.sum() + 1) / 10,
            *known,
            count**-0.5,
            np.log10(max(count / 3000, 1)) / 2,
            linking,
        ]
    )
    table = np.repeat(np.arange(2, dtype=np.uint8), [split, count - split])
    return of_pairs, Context(best, mass, table, of_tables, np.array(of_task, np.float32), tails)


@dataclass(frozen=True)
class StoredContext:
    """The `Context` of one pass, kept so that new records can be scored in it.

    With one table, it has each candidate's `probability`. A correction's has each record's two best `readings`.
    """

    best: Floats
    mass: Floats
    of_tables: Floats
    of_task: Floats
    tails: Floats
    probability: Floats
    readings: Bytes | None = None

    @classmethod
    def of(cls, scores: Scores, c: Context, readings: Bytes | None = None) -> Self:
        probability = scores.probability[: len(scores.triangles)].astype(np.float16)
        best, mass = c.best.astype(np.float16), c.mass.astype(np.float32)
        return cls(best, mass, c.of_tables, c.of_task, c.tails, probability, readings)

    def with_new(self, s: Scores, stored: Ints, table: Bytes) -> Context:
        """The context of some new records, followed by these `stored` ones, once the pairs `s` have joined them."""
        best, mass = np.full((len(table), SCORES, 3), _FLOOR, np.float32), np.zeros((len(table), 2))
        best[len(table) - len(stored) :], mass[len(table) - len(stored) :] = self.best[stored], self.mass[stored]
        _gather(s.left, s.right, s.scores, s.probability, s.odds, best, mass)
        return Context(best, mass, table, self.of_tables, self.of_task, self.tails)


def _of_table(best: Floats, mass: Floats, lead: Floats) -> OfTable:
    top = sigmoid(best[:, [NOW, FIRST]]).sum(0, dtype=np.float64)
    gaps = -np.diff(best)
    matched, twice = top[:, 0] / len(best), top[:, 1] / (top[:, 0] + 1)
    leaders = np.minimum(lead[:, NOW], 4)
    return OfTable._make(
        [
            *matched,
            *twice,
            np.log1p(mass.mean()) / 2,
            *sigmoid(gaps[:, NOW] - 3).mean(0),
            np.mean(lead[:, NOW] > 1),
            np.mean(lead[:, NOW] > 4),
            *np.mean(lead[:, FIELDS:] > 3, axis=0),
            *np.mean(gaps[:, TEXT:, 1] > 3, axis=0),
            *leaders @ best[:, [NOW, TEXT, NAME], 0].clip(-10, 10) / (leaders.sum() + 1) / 10,
            *best[:, TEXT].clip(-10, 10).mean(0) / 10,
        ]
    )


def _tails(best: Floats) -> Floats:
    """For each bin of scores: the share of records whose best reaches it, and of those whose second and third do."""
    bins = (_BINS // 2 + 4 * best).clip(0, _BINS - 1).astype(np.intp)
    reach = np.column_stack([np.bincount(rank, minlength=_BINS)[::-1].cumsum()[::-1] for rank in bins.T])
    return np.column_stack([np.sqrt(reach[:, 0] / len(best)), np.sqrt((reach[:, 1:] + 0.3) / (reach[:, :1] + 2))])


@kernel
def _leads(
    left: Ints, right: Ints, scores: Floats, probability: Floats, best: Floats, lead: Floats, typical: Floats
) -> None:
    """How far a record's best pair stands above the rivals at both its ends, and the likely matches' summed scores."""
    for pair in range(len(left)):
        a, b = left[pair], right[pair]
        prefetch(best, right[min(pair + _AHEAD, len(left) - 1)])
        for i in range(SCORES):
            typical[i] += probability[pair] * min(max(scores[pair, i], -10), 10)
            margin = scores[pair, i] - max(best[a, i, 1], best[b, i, 1])
            if margin > 0:
                lead[a, i] = lead[b, i] = margin


def _triangles_of(pairs: Pairs, graph: Graph, probability: Floats) -> Floats:
    (start, other, pair), count = graph, len(graph[0]) - 1
    weight, out = probability[pair], np.empty((len(pairs), len(TRIANGLES)), np.float32)

    def work(batch: slice) -> None:
        near = np.full(count, -1, np.float32)
        _triangles(pairs.left[batch], pairs.right[batch], start, other, weight, near, out[batch])

    in_batches(work, len(pairs), max(32768, count // 4))
    return out


@kernel
def _gather(
    left: Ints, right: Ints, scores: Floats, probability: Floats, odds: Floats, best: Floats, mass: Floats
) -> None:
    for pair in range(len(left)):
        prefetch(best, right[min(pair + _AHEAD, len(left) - 1)])
        prefetch(mass, right[min(pair + _AHEAD, len(left) - 1)])
        for record in (left[pair], right[pair]):
            mass[record, 0] += probability[pair]
            mass[record, 1] += odds[pair]
            for i in range(SCORES):
                score = scores[pair, i]
                for place in range(3):
                    best[record, i, place], score = (
                        max(score, best[record, i, place]),
                        min(score, best[record, i, place]),
                    )


@kernel
def _triangles(left: Ints, right: Ints, start: Ints, other: Ints, weight: Floats, near: Floats, out: Floats) -> None:
    """What the records that were compared with both of a pair say about it."""
    for pair in range(len(left)):
        a, b = left[pair], right[pair]
        prefetch(start, right[min(pair + _AHEAD, len(left) - 1)])
        prefetch(other, start[right[min(pair + _AHEAD // 2, len(left) - 1)]])
        prefetch(weight, start[right[min(pair + _AHEAD // 2, len(left) - 1)]])
        a_end = min(start[a + 1], start[a] + _MOST_NEIGHBOURS)
        if pair == 0 or left[pair - 1] != a:
            for at in range(start[a], a_end):
                near[other[at]] = weight[at]
        both = either = path = clash = np.float32(0)
        for at in range(start[b], min(start[b + 1], start[b] + _MOST_NEIGHBOURS)):
            to_a = near[other[at]]
            low, high = max(min(to_a, weight[at]), np.float32(0)), max(to_a, weight[at]) * np.float32(to_a >= 0)
            both, either, path, clash = both + low, either + high, max(path, low), max(clash, high - low)
        row = out[pair]
        row[TRIANGLES.common_matches], row[TRIANGLES.common_share] = both / (both + 2), both / (either + 0.3)
        row[TRIANGLES.best_path], row[TRIANGLES.worst_conflict] = path, clash
        row[TRIANGLES.match_jaccard] = both  # its numerator; `describe` divides it
        if pair + 1 == len(left) or left[pair + 1] != a:
            for at in range(start[a], a_end):
                near[other[at]] = -1


@kernel
def _squash(value: float, half: float) -> float:
    return value / (abs(value) + half)


@kernel
def _rival(s: Scores, c: Context, pair: int, record: int, score: int) -> float:
    return c.best[record, score, int(s.scores[pair, score] >= c.best[record, score, 0])]


@kernel
def describe(s: Scores, c: Context, which: Ints, out: Floats) -> None:
    """Write the `CONTEXT_FEATURES` of the chosen pairs. The record with the stronger rival comes first."""
    for row in range(len(which)):
        pair, features = which[row], out[row]
        prefetch(c.best, s.right[which[min(row + _AHEAD, len(which) - 1)]])
        prefetch(c.mass, s.right[which[min(row + _AHEAD, len(which) - 1)]])
        a, b = s.left[pair], s.right[pair]
        if _rival(s, c, pair, a, NOW) < _rival(s, c, pair, b, NOW):
            a, b = b, a
        features[OWN.logit], features[OWN.probability] = min(max(s.scores[pair, NOW], -10), 10) / 8, s.probability[pair]
        features[OWN.first_logit] = min(max(s.scores[pair, FIRST], -10), 10) / 8
        features[OWN.first_above_typical] = features[OWN.first_logit] - c.of_task[TASK.typical_first]
        features[OWN.text_above_typical] = s.scores[pair, TEXT] / 10 - c.of_task[TASK.typical_text]
        features[OWN.name_above_typical] = s.scores[pair, NAME] / 10 - c.of_task[TASK.typical_name]
        both = s.triangles[pair, TRIANGLES.match_jaccard] if len(s.triangles) else 0.0
        for end, record in enumerate((a, b)):
            at, others = end * len(RIVALS), max(c.mass[record, 0] - s.probability[pair], 0)
            for i in range(SCORES):
                features[at + RIVALS.margin + i] = _squash(s.scores[pair, i] - _rival(s, c, pair, record, i), 3)
            features[at + RIVALS.best_rival] = _squash(_rival(s, c, pair, record, NOW), 4)
            features[at + RIVALS.other_matches] = _squash(others, 2)
            features[at + RIVALS.share_of_odds] = s.odds[pair] / (1 + c.mass[record, 1])
            features[at + RIVALS.shared_matches] = both / (others + 0.3)
            features[at + RIVALS.third_margin] = _squash(s.scores[pair, NOW] - c.best[record, NOW, 2], 4)
            for i, score in enumerate((NOW, TEXT)):
                tails = c.tails[c.table[record], i, int(min(max(_BINS // 2 + 4 * s.scores[pair, score], 0), _BINS - 1))]
                for rank in range(3):
                    features[at + RIVALS.best_tail + 3 * i + rank] = tails[rank]
            for i in range(len(TABLE)):
                features[TABLES_START + end * len(TABLE) + i] = c.of_tables[c.table[record], i]
        for i in range(len(TRIANGLES)):
            features[TRIANGLES_START + i] = s.triangles[pair, i] if len(s.triangles) else 0
        features[TRIANGLES_START + TRIANGLES.match_jaccard] = both / (c.mass[a, 0] + c.mass[b, 0] - both + 0.3)
        for i in range(len(TASK)):
            features[TASK_START + i] = c.of_task[i]
