"""Train the prior: one network for each pass, across many labelled tasks."""

from collections.abc import Sequence
from itertools import compress, pairwise
from typing import NamedTuple

import numpy as np
import torch

from er_core.compare.features import SHARED_FEATURES
from er_core.core.arrays import Floats
from er_core.core.logistic import sigmoid
from er_core.match.similarity.passes import Target, View, inputs_of, score
from er_core.match.similarity.perceptron import Network
from er_core.match.similarity.prior import MATCH_WEIGHT, Prior
from er_core.research.prior.training_tasks import Example
from er_core.runtime.kernels import one_blas_thread
from er_core.runtime.progress import track
from er_core.synthetic.generator import FAMILY as GENERATED

_PASSES, _HIDDEN, _EPOCHS, _BATCH = 3, (64, 32), 5, 1024
_GENERATED_SHARE = 0.5
_WRONG, _WRONG_IF_GENERATED = 0.03, 0.001  # the share of labels that are taken to be mistakes, as public truths have
# In standard deviations of each input. Those that describe the whole task get more, or they would only name it.
_NOISE, _TASK_NOISE = 0.3, 0.6
_SIZE = ("smallness", "largeness", "linking")
# These count the matches of the pass before. With them, look-alikes vouch for one another a little more at each pass.
_FEEDBACK = ("_table_matched", "_table_matched_twice", "_matches_each", "_other_matches")


class _Sample(NamedTuple):
    inputs: Floats
    labels: Floats
    weights: Floats
    wrong: Floats


@one_blas_thread()
def train(examples: Sequence[Example], pairs: int = 1_000_000, seed: int = 0) -> Prior:
    """A prior from about `pairs` candidates for each pass.

    A later pass has to mend the mistakes made on tables that the earlier ones never saw. So it is given the scores of
    networks that were trained without each real task's family, and a random bias on top.
    """
    random = np.random.default_rng(seed)
    torch.manual_seed(seed)
    torch.set_num_threads(1)  # quicker for matrices this small, and the same on any number of cores
    shares, real = _shares(examples), sorted({example.family for example in examples} - {GENERATED})
    half = np.array(
        [real.index(each.family) % 2 if each.family in real[: len(real) // 2 * 2] else 2 for each in examples]
    )
    views: list[Target | View] = [example.target for example in examples]
    logits = firsts = [example.target.similarities[:, 0] / 2 - 1 for example in examples]  # only to find hard pairs
    networks: list[Network] = []
    for number in track(range(_PASSES), "Passes"):
        samples = [_draw(*task, pairs, random) for task in zip(examples, views, logits, shares, strict=True)]
        networks.append(_fit(samples, features := views[0].features))
        if number == _PASSES - 1:
            break
        scorers = {left_out: _fit(list(compress(samples, half != left_out)), features) for left_out in {*half} - {2}}
        logits = [
            score(view, scorers.get(own, networks[-1])) + _bias(example.target, number == 0, random)
            for example, view, own in zip(examples, views, half, strict=True)
        ]
        firsts = firsts if number else logits
        for at, example in enumerate(examples):
            views[at] = View.after(example.target, firsts[at], logits[at])
    return Prior(tuple(networks), tuple(sorted({example.family for example in examples})))


def _bias(target: Target, first: bool, random: np.random.Generator) -> Floats:
    """A shift of the whole task and, after the first pass, a random tilt. A tiny task could mend neither."""
    bias = np.float32(random.normal(-0.3, 1.7) if first else random.normal(0.3, 1))
    tilt = target.general @ (first * 0.3 / 255 * random.standard_normal(target.general.shape[1], np.float32))
    return (tilt - tilt.mean() + bias) * np.float32(target.count / (target.count + 30))


def _stake(example: Example) -> float:
    """A wrong link costs F1 in proportion to how few true ones there are, and a task with none still counts."""
    return float(example.is_match.sum() + 0.05 * example.target.count + 1)


def _shares(examples: Sequence[Example]) -> Floats:
    """Each real family counts the same, however many tasks it has. Within one, a larger task counts a little more."""
    names, family = np.unique([example.family for example in examples], return_inverse=True)
    shares = np.array([example.emphasis * example.target.count**0.33 for example in examples])
    of_family = np.where(names == GENERATED, _GENERATED_SHARE, (1 - _GENERATED_SHARE) / max(len(names) - 1, 1))
    return shares * (of_family / of_family.sum() / np.bincount(family, shares))[family]


def _draw(
    example: Example, view: Target | View, logit: Floats, share: float, pairs: int, random: np.random.Generator
) -> _Sample:
    """A sample that favours hard pairs, with weights that undo the favour."""
    is_match = example.is_match
    interest = np.maximum(np.abs(sigmoid(logit) - is_match), 0.003) ** 0.5 * (1 + is_match)
    # A small task's pairs are drawn several times, so that none weighs enough to throw a step.
    times = np.minimum(interest * share * pairs / (interest.sum() + 1e-9), 24)
    which = np.repeat(np.arange(len(times)), (times + random.random(len(times))).astype(np.int64))
    of_class = np.where(is_match[which], MATCH_WEIGHT, example.emphasis**1.5)
    weight = share / _stake(example) / times[which] * of_class
    kept = [at for at, name in enumerate(view.features) if not name.endswith(_FEEDBACK)]
    wrong = np.full(len(which), _WRONG_IF_GENERATED if example.family == GENERATED else _WRONG)
    labels, weight, wrong = (each.astype(np.float32) for each in (is_match[which], weight, wrong))
    return _Sample(inputs_of(view, which).take(kept, 1), labels, weight, wrong)


def _fit(samples: Sequence[_Sample], offered: tuple[str, ...]) -> Network:
    inputs, labels, weights, wrong = (np.concatenate(part) for part in zip(*samples, strict=True))
    features = tuple(name for name in offered if not name.endswith(_FEEDBACK))
    mean, deviation = inputs[::7].mean(0), inputs[::7].std(0) + np.float32(0.05)
    inputs -= mean
    inputs /= deviation
    x, sign, w, floor = (torch.from_numpy(a) for a in (inputs, 2 * labels - 1, weights / weights.mean(), wrong))
    layers = [torch.nn.Linear(*shape) for shape in pairwise((x.shape[1], *_HIDDEN, 1))]
    model = torch.nn.Sequential(*(part for layer in layers for part in (layer, torch.nn.ReLU())))[:-1]
    optimiser = torch.optim.AdamW(model.parameters(), weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 6e-3, total_steps=_EPOCHS * -(-len(x) // _BATCH))
    scale = torch.tensor(
        [_TASK_NOISE if name in SHARED_FEATURES and name not in _SIZE else _NOISE for name in features]
    )
    noise = scale * torch.randn(16 * _BATCH, x.shape[1])  # drawing it anew would cost more than the step
    for _ in range(_EPOCHS):
        for batch in torch.randperm(len(x)).split(_BATCH):
            at = int(torch.randint(15 * _BATCH, ()))
            guess = model(x.index_select(0, batch).add_(noise[at : at + len(batch)]))[:, 0]
            optimiser.zero_grad()
            (-(torch.log(floor[batch] + torch.sigmoid(guess * sign[batch])) * w[batch]).mean()).backward()
            optimiser.step()
            schedule.step()
    matrices = [layer.weight.detach().numpy().T.copy() for layer in layers]
    biases = [layer.bias.detach().numpy().copy() for layer in layers]
    matrices[0] /= deviation[:, None]
    biases[0] -= mean @ matrices[0]
    return Network(features, tuple(matrices), tuple(biases))
