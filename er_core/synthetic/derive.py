"""Other regimes made from a task's own records, so that a few real tasks cover what users bring.

Each step takes and gives the parts of a task (`truth.parts_of`), and so they compose.
"""

import numpy as np
import polars as pl

from er_core.core.arrays import Bools
from er_core.read.tasks import Task
from er_core.synthetic.assemble import Part, assemble, parts_of
from er_core.synthetic.awkward import awkward, name_column
from er_core.synthetic.damage import damaged, joined
from er_core.synthetic.draw import Draw
from er_core.synthetic.regimes import Dedupe
from er_core.synthetic.slips import TEXT

Parts = list[Part]
Rng = np.random.Generator


def derived(task: Task, seed: int = 0, max_rows: int = 4000) -> list[Task]:
    """Tasks in other regimes, of the same family, with names like `abt_buy/stacked` and at most `max_rows` in all.

    The first, `sampled`, keeps the task's own regime. A task without complete truth gives none.
    """
    if task.truth is None:
        return []
    rng = np.random.default_rng(seed)
    whole = parts_of(task)
    own = subsample(whole, max_rows, rng)
    one, two = (stack(linked(whole)), whole) if task.linking else (whole, split(whole, rng))
    unique = [distinct(part, rng) for part in two]
    regimes = {
        "sampled": own,
        **({"stacked": one} if task.linking else {"split": split(own, rng), "one-to-one": unique}),
        "many-to-one": [*(grow(two[:1], 2, rng) if task.linking else two[:1]), unique[1]],
        **{f"duplicates-{share:g}": thin(one, share, max_rows, rng) for share in (0.1, 0.01, 0)},
        **{f"overlap-{share:g}": separate(two, share, rng) for share in (0.2, 0)},
        "grown": grow(subsample(one, max_rows // 3, rng), 3, rng),
        "fewer-columns": drop_columns(own, rng),
        "one-column": merge_columns(own),
    }
    tasks = [
        assemble(f"{task.name}/{name}", task.family, subsample(parts, max_rows, rng), rng)
        for name, parts in regimes.items()
    ]
    return [task for task in tasks if all(len(table.ids) > 1 for table in task.tables)]


def random_variant(parts: Parts, rows: int, rng: Rng) -> Parts:
    """At most so many of a task's rows, in a random regime, and often with fewer or awkward columns."""
    draw, linking = Draw(rng, 1), len(parts) == 2
    if draw.one((True, False)):
        parts = neighbourhood(parts, max(draw.one((1, 2, 4)) * rows, 8), rng)
    if (len(parts) == 2) != draw.one((linking, linking, not linking)):
        parts = stack(linked(parts)) if linking else split(parts, rng)
    if len(parts) == 1 and (share := draw.one((None, None, None, 0.3, 0.1, 0.03, 0.01, 0))) is not None:
        parts = thin(parts, share, rows, rng)
    elif len(parts) == 1:
        parts = grow(subsample(parts, rows // 2, rng), 4, rng) if draw.one((*[False] * 6, rows > 30)) else parts
    else:
        parts = [distinct(part, rng) if draw.one((True, not linking, not linking, False)) else part for part in parts]
        parts = separate(parts, draw.one((1, 1, 1, 1, 0.7, 0.5, 0.2, 0.05, 0)), rng, draw.one((0, 0.5, 1)))
    parts = subsample(parts, rows, rng)
    if any(values.is_empty() for values, _ in parts):
        return parts
    match draw.one((*["same"] * 5, *["awkward"] * 3, "fewer", "merged", "name")):
        case "awkward":
            return awkward(parts, rng)
        case "fewer":
            return drop_columns(parts, rng)
        case "merged":
            return merge_columns(parts)
        case "name" if len(parts[0][0].columns) <= 4:
            return [(values.select(name_column(values)), entity) for values, entity in parts]
    return parts


def neighbourhood(parts: Parts, rows: int, rng: Rng) -> Parts:
    """The entities of about so many rows that stand together when sorted by name, so that look-alikes stay close."""
    names = pl.concat([values[name_column(values)].alias("") for values, _ in parts]).str.to_lowercase()
    entities = np.concatenate([entity for _, entity in parts])[names.arg_sort().to_numpy()]
    start = rng.integers(max(len(entities) - rows, 0) + 1)
    return [_where(part, np.isin(part[1], entities[start : start + rows])) for part in parts]


def subsample(parts: Parts, max_rows: int, rng: Rng) -> Parts:
    """Whole entities at random, as many as fit."""
    entities, sizes = np.unique(np.concatenate([entity for _, entity in parts]), return_counts=True)
    order = rng.permutation(np.flatnonzero(sizes <= max_rows))
    kept = entities[order[sizes[order].cumsum() <= max_rows]]
    return [_where(part, np.isin(part[1], kept)) for part in parts]


def linked(parts: Parts) -> Parts:
    """The entities that both tables have. Only of these does a truth of links name the duplicates within a table."""
    common = np.intersect1d(parts[0][1], parts[1][1])
    return [_where(part, np.isin(part[1], common)) for part in parts]


def stack(parts: Parts) -> Parts:
    """Linked tables as one: on the columns that they share, or as free text if those are not most of them."""
    first, *rest = (values.columns for values, _ in parts)
    shared = [column for column in first if all(column in columns for columns in rest)]
    if 2 * len(shared) <= len(first) or first[0] not in shared:
        return stack(merge_columns(parts))
    values, entities = zip(*parts, strict=True)
    return [(pl.concat(table.select(shared) for table in values), np.concatenate(entities))]


def split(parts: Parts, rng: Rng) -> Parts:
    """One table as two, its rows dealt at random."""
    [part] = parts
    left = rng.random(len(part[1])) < 0.5
    return [_where(part, left), _where(part, ~left)]


def distinct(part: Part, rng: Rng) -> Part:
    """One row of each entity."""
    return _where(part, _firsts(part, rng))


def thin(parts: Parts, share: float, max_rows: int, rng: Rng) -> Parts:
    """One table, with duplicates removed until they are at most `share` of its rows. Identical rows count once."""
    [part] = parts
    part = _where(part, part[0].select(pl.struct(pl.all()).is_first_distinct()).to_series().to_numpy())
    entities = rng.permutation(np.unique(part[1]))[: int(max_rows * (1 - share))]
    part = _where(part, np.isin(part[1], entities))
    kept = _firsts(part, rng)
    kept[rng.permutation(np.flatnonzero(~kept))[: int(len(entities) * share / (1 - share))]] = True
    return [_where(part, kept)]


def separate(parts: Parts, share: float, rng: Rng, from_first: float = 0.5) -> Parts:
    """Two tables in which only `share` of the common entities stay common. Each of the others leaves one table."""
    common = rng.permutation(np.intersect1d(parts[0][1], parts[1][1]))
    others = common[round(len(common) * share) :]
    leaving = np.split(others, [int(np.ceil(from_first * len(others)))])
    return [_where(part, ~np.isin(part[1], gone)) for part, gone in zip(parts, leaving, strict=True)]


def grow(parts: Parts, factor: int, rng: Rng) -> Parts:
    """One table made `factor` times as long by damaged copies of its rows, a few of which get very many."""
    [(values, entity)] = parts
    [rows] = Dedupe(1 - 1 / factor, "heavy").entities(factor * values.height, rng)
    originals = rows[values.height :]
    copies = damaged(values[originals], [TEXT] * values.width, 0.25, Draw(rng, 0))
    return [(pl.concat([values, copies]), np.concatenate([entity, entity[originals]]))]


def drop_columns(parts: Parts, rng: Rng) -> Parts:
    """The tables without a third of their columns. Each keeps the one with the most distinct values."""
    richest = {max(values, key=pl.Series.n_unique).name for values, _ in parts}
    others = sorted({column for values, _ in parts for column in values.columns} - richest)
    dropped = rng.permutation(others)[: (len(others) + 2) // 3].tolist()
    return [(values.drop(dropped, strict=False), entity) for values, entity in parts]


def merge_columns(parts: Parts) -> Parts:
    """The tables with all their columns run together as free text."""
    return [(values.select(text=joined(values.columns)), entity) for values, entity in parts]


def _where(part: Part, kept: Bools) -> Part:
    values, entity = part
    return values.filter(kept), entity[kept]


def _firsts(part: Part, rng: Rng) -> Bools:
    """Marks one row of each entity, at random."""
    order = rng.permutation(len(part[1]))
    marked = np.zeros(len(order), dtype=bool)
    marked[order[np.unique(part[1][order], return_index=True)[1]]] = True
    return marked
