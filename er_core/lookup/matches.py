"""A lookup's answer, as users get it."""

from dataclasses import dataclass
from typing import Any, Literal

from er_core.compare.features import FIELD
from er_core.core.arrays import Bytes
from er_core.lookup.finder import BY_SCORE, IDENTICAL, Finder, Found

Comparison = Literal["equal", "similar", "different", "identical", "rule"]
_SIMILAR, _NEAR = 175, 30  # in 255ths of a text's similarity, and in steps of the gap between numbers


@dataclass(frozen=True)
class Reason:
    """How one field compares, and its match weight: what it adds to the log odds.

    A whole row that is `identical`, or a `same_if` `rule` on this field, is certain and has no weight.
    """

    field: str
    comparison: Comparison
    weight: float | None = None


@dataclass(frozen=True)
class Match:
    """An entity that a record may be in. The `reasons` compare it with the entity's row of this `table` and `id`."""

    entity: int
    probability: float
    golden: dict[str, str | None]
    reasons: tuple[Reason, ...]
    table: str
    id: str

    def __getitem__(self, name: str) -> Any:
        """As in the JSON of the HTTP service: `match["entity"]`."""
        return vars(self)[name]


def match_at(finder: Finder, found: Found, at: int) -> Match:
    entities, entity, row = finder.fit.entities, found.entity[at], found.row[at]
    return Match(
        int(entities.ids[entity]),
        round(float(found.probability[at]), 4),
        entities.golden_record(entity),
        _reasons(finder, found, at),
        entities.tables[entities.row_table[row]],
        str(entities.row_ids[row]),
    )


def _reasons(finder: Finder, found: Found, at: int) -> tuple[Reason, ...]:
    """Those of the fields that both have filled, the weightiest first."""
    if (why := found.why[at]) == IDENTICAL:
        return (Reason("", "identical"),)
    if why != BY_SCORE:
        return (Reason(" + ".join(next(filter(None, finder.fit.exact.rules.same_if[why].columns))), "rule"),)
    fields = [finder.fit.model.schema.fields[place] for place in finder.shared]
    measures, parts = found.compared.of_fields[found.pair[at]], found.compared.parts[found.pair[at]].tolist()
    reasons = [
        Reason(field.name, _comparison(own, field.kind), round(part, 2))
        for field, own, part in zip(fields, measures, parts, strict=True)
        if own[FIELD.edit]
    ]
    return tuple(sorted(reasons, key=lambda reason: -abs(reason.weight or 0)))


def _comparison(measures: Bytes, kind: str) -> Comparison:
    edit, found, gap = (int(measures[at]) for at in (FIELD.edit, FIELD.more_found, FIELD.gap))
    if edit == 255:
        return "equal"
    near = found > _SIMILAR if kind == "text" else abs(gap - 128) < _NEAR
    return "similar" if near or edit > _SIMILAR else "different"
