"""Learning from sources, with no labels of the target (Kasai et al. 2019, section 4.1)."""

from collections.abc import Sequence
from typing import Literal

from er_core.core.pairs import Pairs
from er_core.match.dtal.adaptation import adapted
from er_core.match.dtal.embed import Embedded
from er_core.match.dtal.examples import Examples, Source
from er_core.match.dtal.network import Network
from er_core.match.dtal.train import Schedule, train

Method = Literal["sources", "reversal", "adaptation"]
"""The sources alone; with the paper's gradient reversal; or with that and self-training on the target."""


def transfer(
    text: Embedded, sources: Sequence[Source], target: Pairs, method: Method, schedule: Schedule, seed: int
) -> Network:
    """A network trained on the sources and, unless `method` is "sources", adapted to the target's pairs."""
    parts = [source.train for source in sources]
    if method != "sources" and len(target):
        return adapted(text, parts, target, schedule, seed, self_training=method == "adaptation")
    network = Network(seed)
    train(network, text, Examples.join(parts), Examples.join([source.dev for source in sources]), schedule, seed)
    return network
