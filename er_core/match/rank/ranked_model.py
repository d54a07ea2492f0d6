"""A saved model that has a ranking on top of its matcher."""

from dataclasses import dataclass
from typing import Any

from er_core.core.records import Schema
from er_core.match.rank.refit import Ranking


@dataclass(frozen=True)
class RankedModel:
    """A matcher's model, and the ranking that follows it."""

    model: Any
    ranking: Ranking

    @property
    def schema(self) -> Schema:
        return self.model.schema


def unranked(model: Any) -> Any:
    """The matcher's own part of a saved model."""
    return model.model if isinstance(model, RankedModel) else model
