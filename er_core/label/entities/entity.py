"""One entity, as `er show` prints it."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass

from er_core.core.decisions import EntityDecision
from er_core.evaluate.entity_index import percent
from er_core.evaluate.headline import counted
from er_core.runtime.terminal import table_of_text

_MOST_PRINTED = 100  # records
_RECORD_WIDTH = 36  # characters


@dataclass(frozen=True)
class Member:
    """One of an entity's records. `reason` says what joins it to the others."""

    id: str
    confidence: float
    reason: str
    values: dict[str, str]


@dataclass(frozen=True, repr=False)
class Entity:
    """An entity's `records`, its `golden` record by column, and the merges and splits that name any of its records."""

    id: int
    records: tuple[Member, ...]
    golden: dict[str, str | None]
    decisions: tuple[EntityDecision, ...]

    def __repr__(self) -> str:
        shown = self.records[:_MOST_PRINTED]
        cut = f" The first {len(shown)} are shown." * (len(shown) < len(self.records))
        reasons = [(each.id, percent(each.confidence), each.reason or "it matches no other record") for each in shown]
        parts: dict[str, Sequence[Sequence[str]]] = {
            "Golden record": [(name, value) for name, value in self.golden.items() if value is not None],
            "Why they are together" if len(shown) > 1 else "Why it is alone": [
                ("id", "confidence", "reason"),
                *reasons,
            ],
            "Decisions": [(str(each),) for each in self.decisions],
        }
        records = f"Entity {self.id} has {counted(len(self.records), 'record')}.{cut}\n{_values(shown)}"
        return "\n\n".join([records, *(f"{title}\n{table_of_text(rows)}" for title, rows in parts.items() if rows)])


def _values(records: Sequence[Member]) -> str:
    """A line for each record if that fits the terminal, and otherwise a few records at a time, side by side."""
    names, rows = ("id", *records[0].values), [(each.id, *each.values.values()) for each in records]
    width = shutil.get_terminal_size().columns
    if sum(2 + max(map(len, column)) for column in zip(names, *rows, strict=True)) < width:
        return table_of_text([names, *rows])
    beside = max(2, width // _RECORD_WIDTH)
    groups = (rows[start : start + beside] for start in range(0, len(rows), beside))
    return "\n\n".join(table_of_text(list(zip(names, *group, strict=True))) for group in groups)
