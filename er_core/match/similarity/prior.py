"""The prior: what matches look like in any table, learned from other tasks and shipped as plain arrays."""

from dataclasses import dataclass
from pathlib import Path

from er_core.match.similarity.perceptron import Network
from er_core.runtime import store

SHIPPED = Path(__file__).with_name("shipped")
MATCH_WEIGHT = 1.7  # of a match in training: F1 gains more from finding one than it loses by a false one


@dataclass(frozen=True)
class Prior:
    """One network for each pass, and the families of the tasks that they were trained on."""

    networks: tuple[Network, ...]
    families: tuple[str, ...]


def load_prior(path: Path | None = None) -> Prior:
    """The prior that `er prior` wrote to a folder, or the one that comes with the package."""
    return store.load(Prior, path or SHIPPED)
