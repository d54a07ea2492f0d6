"""The `dtal` matcher, as the stages call it."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from er_core.core.arrays import Bools, Floats
from er_core.core.logistic import sigmoid
from er_core.core.pairs import UNSURE, Answers, Pairs
from er_core.core.records import Records, Schema
from er_core.match.dtal.active_learning import DeepActiveLearner, Strategy
from er_core.match.dtal.embed import Embedded, Space
from er_core.match.dtal.network import Network
from er_core.match.dtal.train import Schedule
from er_core.match.dtal.transfer import transfer
from er_core.match.interface import Inputs
from er_core.runtime.store import Tensors

_UNTRAINED = -10.0  # every pair's logit before any training, so that random weights make no links


@dataclass(frozen=True)
class Model:
    """A `space` that was trained on the tables contains their frequent words. An untrained model has no `weights`."""

    schema: Schema
    space: Space
    weights: Tensors


@dataclass(frozen=True)
class Scored:
    logit: Floats
    model: Model


class DtalLearner:
    """Algorithm 1 on a project's candidates. Its answers and questions are pairs of rows."""

    def __init__(self, records: Records, text: Embedded, active: DeepActiveLearner, start: Scored) -> None:
        self._records, self._active, self._start, self._taught = records, active, start, False
        self._text, self._answers = text, Answers()

    def teach(self, answers: Answers) -> None:
        self._answers = replace(answers, pairs=self._records.records_of(answers.pairs))
        self._active.teach(self._answers)
        self._taught = bool(len(answers.sure))

    def questions(self, count: int) -> Pairs:
        return self._records.rows_of(self._active.questions(count))

    def round_size(self, most: int) -> int:
        return most

    def logits(self) -> Floats:
        return self._active.logits() if self._taught else self._start.logit

    def logits_later(self) -> Callable[[], Floats]:
        return self.logits().view  # choosing questions has scored every candidate already

    def warm_up(self) -> None:
        """Nothing to do: loading is quick compared with a round of training."""

    def doubts(self) -> Floats:
        """The network was trained on these answers, so only those that it could not fit get a high probability."""
        logit, label = self._active.network.logits(self._text, self._answers.pairs), self._answers.label
        return np.where(label == UNSURE, 0, sigmoid(np.where(label == 1, -logit, logit)))

    def scored(self) -> Scored:
        if not self._taught:
            return self._start
        return Scored(self.logits(), replace(self._start.model, weights=Tensors(self._active.network.weights())))


def pretrain(inputs: Inputs) -> Scored:
    embedding, pairs, seed = inputs["embed"], inputs["block"], inputs.setting("seed")
    model = Model(inputs["validate"].schema, embedding.space, Tensors())
    if not embedding.sources:
        return apply(inputs, model)
    sources = [source.sample(inputs.setting("dtal.source_pairs"), seed) for source in embedding.sources]
    schedule = _schedule(inputs, "dtal.seen_of_sources")
    network = transfer(embedding.text, sources, pairs, inputs.setting("dtal.transfer"), schedule, seed)
    return Scored(network.logits(embedding.text, pairs), replace(model, weights=Tensors(network.weights())))


def learner(inputs: Inputs, askable: Bools | None) -> DtalLearner:
    start, schedule = inputs["pretrain"], _schedule(inputs, "dtal.seen_in_a_round")
    strategy = Strategy(
        inputs.setting("dtal.sampler"), schedule, inputs.setting("seed"), inputs.setting("learn.round_size")
    )
    network, folder = (
        Network(inputs.setting("seed"), start.model.weights or None),
        inputs.cache and inputs.cache / "rounds",
    )
    active = DeepActiveLearner(network, inputs["embed"].text, inputs["block"], strategy, folder, askable)
    return DtalLearner(inputs["validate"], inputs["embed"].text, active, start)


def check(model: Model) -> None:
    ours, theirs = (
        {name: (w.shape, w.dtype) for name, w in each.items()} for each in (Network().weights(), model.weights)
    )
    if theirs and ours != theirs:
        raise ValueError("its weights are not those of this release's network")


def apply(inputs: Inputs, model: Model) -> Scored:
    if not model.weights:
        return Scored(np.full(len(inputs["block"]), _UNTRAINED, np.float32), model)
    return Scored(Network(weights=model.weights).logits(inputs["embed"].text, inputs["block"]), model)


def contributions(inputs: Inputs, scored: Scored, pair: Pairs) -> dict[str, float]:
    """The network sums the fields' differences, so a field that is equal in both counts as one that is blank."""
    text, model, fields = inputs["embed"].text, scored.model, scored.model.schema.fields
    if not model.weights:
        return {field.name: 0.0 for field in fields}
    left, right = text.corpus.cells[[pair.left[0], pair.right[0]]]
    cells = np.vstack([left, right, np.where(np.eye(len(fields), len(left), dtype=np.bool_), left, right)])
    variants = Pairs.of(np.zeros(len(fields) + 1, np.int32), np.arange(1, len(fields) + 2))
    logit = Network(weights=model.weights).logits(replace(text, corpus=replace(text.corpus, cells=cells)), variants)
    return {field.name: float(logit[0] - without) for field, without in zip(fields, logit[1:], strict=True)}


def _schedule(inputs: Inputs, pairs_seen: str) -> Schedule:
    return Schedule(batch_size=inputs.setting("dtal.batch_size"), pairs_seen=inputs.setting(pairs_seen))
