"""The lists of entities that the page offers."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from er_core.core.arrays import Ints
from er_core.evaluate.entity_index import percent
from er_core.label.entities.editor import Editor
from er_core.pipeline.table import HISTORY
from er_core.publish.entities import NO_CHANGES


@dataclass(frozen=True)
class EntityList:
    """`rows` has a line for each item: a row of its entity, or of each of its two. `note` describes the nth item."""

    rows: Ints
    note: Callable[[int], str] = lambda at: ""
    decisions: list[int] = field(default_factory=list)


def found(editor: Editor, search: str) -> EntityList:
    return EntityList(editor.index.one_of_each(editor.search.find(search))[:, None])


def largest(editor: Editor) -> EntityList:
    return EntityList(editor.index.largest[:, None])


def doubtful(editor: Editor) -> EntityList:
    index = editor.index
    return EntityList(index.doubtful[:, None], lambda at: f"{percent(index.confidence[index.doubtful[at]])} sure")


def missed(editor: Editor) -> EntityList:
    pairs, chance = editor.missed_merges
    rows = np.column_stack(editor.originals.records.ends(pairs))
    return EntityList(rows, lambda at: f"{percent(chance[at])} match")


def changed(editor: Editor) -> EntityList:
    """What the last published result merged, split and added, in that order."""
    last, entity = editor.values[HISTORY].last, editor.index.entity
    changes = (last.changes if last else NO_CHANGES).sort(pl.col("change") == "new", maintain_order=True)
    rows = pl.DataFrame({"after": entity}).with_row_index("row")
    changes = changes.join(rows, on="after", maintain_order="left_right").unique(
        "after", keep="first", maintain_order=True
    )
    notes = {"new": "new", "merged": "took in entity {}", "split": "split from entity {}"}
    return EntityList(
        changes["row"].to_numpy()[:, None], lambda at: notes[changes["change"][at]].format(changes["before"][at])
    )


def decided(editor: Editor) -> EntityList:
    """The decisions that are in force, the latest first. A split has both its entities."""
    made, entity = [(each, rows) for each, rows in editor.decisions.items() if len(rows)][::-1], editor.index.entity
    ends = [(rows[0], rows[np.argmax(entity[rows] != entity[rows[0]])]) for _, rows in made]
    notes = [f"{each.kind} {each.number}" + f" by {each.by}" * bool(each.by) for each, _ in made]
    return EntityList(np.array(ends, np.int64).reshape(-1, 2), notes.__getitem__, [each.number for each, _ in made])


LISTS = {each.__name__: each for each in (largest, doubtful, missed, changed, decided)}
