"""Train the prior: one network for each pass, across many labelled tasks."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import torch

from er_core.compare.features import SHARED_FEATURES
from er_core.core.arrays import Floats
from er_core.core.logistic import sigmoid
from er_core.match.similarity.passes import SETTLED, Target, View, inputs_of, score
from er_core.match.similarity.perceptron import Network
from er_core.match.similarity.prior import Prior
from er_core.research.prior.training_tasks import Example
from er_core.runtime.kernels import one_blas_thread
from er_core.runtime.progress import track
from er_core.synthetic.generator import FAMILY as GENERATED

_PASSES, _HIDDEN, _EPOCHS, _BATCH = 4, (64, 32), 4, 1024
_GENERATED_SHARE = 0.55
# In standard deviations of each input. Those that describe the whole task get more, or they would only name it.
_NOISE, _TASK_NOISE = 0.15, 0.5


@one_blas_thread()
def train(examples: Sequence[Example], pairs: int = 600_000, seed: int = 0) -> Prior:
    """A prior from about `pairs` candidates for each pass."""
    random = np.random.default_rng(seed)
    torch.manual_seed(seed)
    torch.set_num_threads(1)  # quicker for matrices this small, and the same on any number of cores
    shares = _shares(examples)
    views: list[Target | View] = [example.target for example in examples]
    logits: list[Floats] = [np.zeros(len(example.is_match), np.float32) for example in examples]
    firsts = logits
    networks: list[Network] = []
    while True:
        drawn = [_draw(*task, pairs, random) for task in zip(examples, views, logits, shares, strict=True)]
        inputs, labels, weights = (np.concatenate(part) for part in zip(*drawn, strict=True))
        networks.append(_fit(inputs, labels, weights, views[0].features))
        if len(networks) == _PASSES:
            return Prior(tuple(networks), tuple(sorted({example.family for example in examples})))
        logits = [score(view, networks[-1], logit) for view, logit in zip(views, logits, strict=True)]
        if len(networks) == 1:
            logits = firsts = [logit + _bias(e.target, random) for e, logit in zip(examples, logits, strict=True)]
        views = [View.after(e.target, first, logit) for e, first, logit in zip(examples, firsts, logits, strict=True)]


def _bias(target: Target, random: np.random.Generator) -> Floats:
    """On tables that it has not seen, the first pass is too bold or too shy. The later ones must learn to mend that."""
    tilt = target.general @ (0.3 / 255 * random.standard_normal(target.general.shape[1], np.float32))
    return tilt - tilt.mean() + np.float32(random.normal(-0.3, 1.5))


def _stake(example: Example) -> float:
    """A wrong link costs F1 in proportion to how few true ones there are, and a task with none still counts."""
    return float(example.is_match.sum() + 0.03 * example.target.count + 1)


def _shares(examples: Sequence[Example]) -> Floats:
    """Each real family counts the same, however many tasks it has. Within one, a larger task counts a little more."""
    names, family = np.unique([example.family for example in examples], return_inverse=True)
    shares = np.array([example.target.count**0.25 for example in examples])
    of_family = np.where(names == GENERATED, _GENERATED_SHARE, (1 - _GENERATED_SHARE) / max(len(names) - 1, 1))
    return shares * (of_family / of_family.sum() / np.bincount(family, shares))[family]


def _draw(
    example: Example, view: Target | View, logit: Floats, share: float, pairs: int, random: np.random.Generator
) -> tuple[Floats, Floats, Floats]:
    """Inputs, labels and weights of a sample that favours hard pairs, and whose weights undo the favour."""
    is_match = example.is_match
    interest = np.maximum(np.abs(sigmoid(logit) - is_match), 0.01) ** 0.5 * (1 + is_match) * (logit > SETTLED)
    # A small task's pairs are drawn several times, so that none weighs enough to throw a step.
    times = np.minimum(interest * share * pairs / (interest.sum() + 1e-9), 12)
    which = np.repeat(np.arange(len(times)), (times + random.random(len(times))).astype(np.int64))
    weight = share / _stake(example) / times[which]
    return inputs_of(view, which), is_match[which].astype(np.float32), weight.astype(np.float32)


def _fit(inputs: Floats, labels: Floats, weights: Floats, features: tuple[str, ...]) -> Network:
    mean, spread = inputs[::7].mean(0), inputs[::7].std(0) + np.float32(0.05)
    x, y, w = (torch.from_numpy(a) for a in ((inputs - mean) / spread, labels, weights / weights.mean()))
    layers = [torch.nn.Linear(*shape) for shape in pairwise((x.shape[1], *_HIDDEN, 1))]
    model = torch.nn.Sequential(*(part for layer in layers for part in (layer, torch.nn.ReLU())))[:-1]
    optimiser = torch.optim.AdamW(model.parameters(), weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 6e-3, total_steps=_EPOCHS * -(-len(x) // _BATCH))
    noise = _NOISE * torch.randn(16 * _BATCH, x.shape[1])  # drawing it anew would cost more than the step
    noise[:, [at for at, name in enumerate(features) if name in SHARED_FEATURES[:-3]]] *= _TASK_NOISE / _NOISE
    for _ in track(range(_EPOCHS), "Epochs"):
        for batch in torch.randperm(len(x)).split(_BATCH):
            at = int(torch.randint(15 * _BATCH, ()))
            guess = model(x.index_select(0, batch).add_(noise[at : at + len(batch)]))[:, 0]
            optimiser.zero_grad()
            torch.nn.functional.binary_cross_entropy_with_logits(guess, y[batch], w[batch]).backward()
            optimiser.step()
            schedule.step()
    matrices = [layer.weight.detach().numpy().T.copy() for layer in layers]
    biases = [layer.bias.detach().numpy().copy() for layer in layers]
    matrices[0] /= spread[:, None]
    biases[0] -= mean @ matrices[0]
    return Network(features, tuple(matrices), tuple(biases))
