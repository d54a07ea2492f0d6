"""What the prior learns from: real sets, random variants of them, and generated tasks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from zlib import crc32

import numpy as np
import polars as pl

from er_core.block import block
from er_core.compare import compare
from er_core.compare.features import JOINT
from er_core.core.arrays import Bools
from er_core.core.pairs import Pairs
from er_core.core.records import Table
from er_core.core.truth import oracle
from er_core.errors import UserError
from er_core.match.similarity.passes import Target
from er_core.prepare import prepare
from er_core.read.tasks import Task
from er_core.research.sets import LabelledSet
from er_core.runtime.progress import track
from er_core.synthetic import random_task
from er_core.synthetic.assemble import Part, assemble, parts_of
from er_core.synthetic.awkward import awkward
from er_core.synthetic.decoys import hidden
from er_core.synthetic.derive import random_variant, subsample
from er_core.synthetic.generator import FAMILY as GENERATED
from er_core.synthetic.look_alikes import look_alikes

_SIZES = (8, 20, 60, 100, 200, 300, 500, 800, 1200, 2500)  # of variants, in turn
_GENERATED_SIZES, _PARTS = (150, 300, 500, 800, 1500), (12, 25, 60, 120, 200)
_HANDFULS = (1, 1, 1, 2, 3, 5)  # pairs
_LARGE_SIZES, _LARGE_EVERY = (10_000, 20_000, 40_000, 10_000, 80_000), 30
_WITH_IDENTIFIERS = ("people", "contacts", "vendors")  # where one value can decide a pair that stands alone
_LARGEST_REAL, _DECOYS = 55_000, 60_000
_VARIANTS_SHARE = 1 / 14  # of a family, for each generated task


@dataclass(frozen=True)
class Example:
    """A task's candidates, and which of them are matches. With `emphasis` it counts more, its non-matches most."""

    family: str
    target: Target
    is_match: Bools
    emphasis: float = 1


def real_examples(sets: Sequence[LabelledSet], generated: int) -> Iterator[Example]:
    """Each set of one family whole, and variants of them: more where there are more `generated` tasks."""
    family = sets[0].task.family
    rng, wholes = np.random.default_rng(crc32(family.encode())), [each.parts() for each in sets]
    for parts in wholes[:: 1 + len(wholes) // 8]:
        yield from _of(family, subsample(parts, _LARGEST_REAL, rng), rng)
    if sets[0].task.linking and sets[0].task.truth is not None and not sets[0].wide and generated >= _LARGE_EVERY:
        yield from _example(hidden(assemble(family, family, subsample(wholes[0], 6000, rng), rng), _DECOYS))
    for number in track(range(int(_VARIANTS_SHARE * generated)), "Variants"):
        yield from _of(
            family, random_variant(wholes[rng.integers(len(wholes))], _SIZES[number % len(_SIZES)], rng), rng
        )


def generated_examples(count: int) -> Iterator[Example]:
    """So many tasks, with small parts of each, and a few large tasks."""
    rng = np.random.default_rng(0)
    for seed in track(range(count), "Generated tasks"):
        parts = parts_of(task := random_task(seed, _GENERATED_SIZES[seed % len(_GENERATED_SIZES)]))
        for part in (parts, *(_families(parts, rows, rng) for rows in rng.choice(_PARTS, 2))):
            is_awkward = rng.random() < 0.25 and min(len(entity) for _, entity in part) > 15
            yield from _of(GENERATED, awkward(part, rng) if is_awkward else part, rng)
        yield from _handfuls(GENERATED, parts, 14 if task.name.startswith(_WITH_IDENTIFIERS) else 4, rng)
    for number in range(count // _LARGE_EVERY):
        yield from _example(
            random_task(count + number, _LARGE_SIZES[number % len(_LARGE_SIZES)], "people" if number % 2 else None)
        )
    yield from look_alike_examples(count + count // 2)


def look_alike_examples(count: int) -> Iterator[Example]:
    rng = np.random.default_rng(1)
    for rows in track(rng.choice(_GENERATED_SIZES[:3], count), "Look-alikes"):
        for example in _of(GENERATED, parts := look_alikes(rows, rng), rng):
            yield replace(example, emphasis=2)
        yield from _of(GENERATED, _strangers(parts, rng), rng)


def _strangers(parts: list[Part], rng: np.random.Generator) -> list[Part]:
    """A few rows drawn at random, which agree in the last of a few columns."""
    rows, columns, last = rng.choice((2, 2, 3, 5)), rng.choice((1, 1, 2)), parts[0][0][:, -1]
    shared = pl.lit(last.drop_nulls().first(), pl.String).alias("shared")
    chosen = [rng.permutation(len(entity))[: max(rows // len(parts), 1)] for _, entity in parts]
    return [
        (values[at, :columns].with_columns(shared), own[at]) for (values, own), at in zip(parts, chosen, strict=True)
    ]


def _families(parts: list[Part], rows: int, rng: np.random.Generator) -> list[Part]:
    """About so many rows, of entities that follow one another, as generated relatives do."""
    entities = np.sort(np.concatenate([entity for _, entity in parts]))
    chosen = entities[rng.integers(max(len(entities) - rows, 0) + 1) :][:rows]
    return [(values.filter(kept := np.isin(entity, chosen)), entity[kept]) for values, entity in parts]


def _handfuls(family: str, parts: list[Part], count: int, rng: np.random.Generator) -> Iterator[Example]:
    """Tasks of one to five hard pairs of rows: the least similar matches, and the most similar other candidates."""
    if not all(len(entity) for _, entity in parts):
        return
    tables = [Table("", pl.int_range(len(entity), eager=True).cast(pl.String), values) for values, entity in parts]
    records = prepare(tables)
    pairs = block(records, 2)
    similarity = compare(records, pairs).general[:, JOINT.gram_cosine] / 255
    table, row = records.rows["table"].to_numpy(), records.rows["id"].cast(pl.Int64).to_numpy()
    entity, rows = np.where(table, *(parts[side][1].take(row, mode="clip") for side in (-1, 0))), records.rows_of(pairs)
    is_match = entity[rows.left] == entity[rows.right]
    kinds = [(is_match * (1.1 - similarity)), ~is_match * (similarity + 0.01) ** 8]
    if not (kinds := [kind / kind.sum() for kind in kinds if kind.any()]):
        return
    for size in rng.choice(_HANDFULS, count):
        chosen = rows[rng.choice(len(rows), (size,), p=sum(kinds) / len(kinds))]
        ends = np.union1d(chosen.left, chosen.right)
        kept = (row[ends[table[ends] == side]] for side in range(len(parts)))
        yield from _of(family, [(values[at], own[at]) for (values, own), at in zip(parts, kept, strict=True)], rng)


def _of(family: str, parts: list[Part], rng: np.random.Generator) -> Iterator[Example]:
    if all(values.height for values, _ in parts):
        yield from _example(assemble(family, family, parts, rng))


def _example(task: Task) -> Iterator[Example]:
    """None where a variant is left with no rows, values or candidates."""
    if task.truth is None or not all(len(table.ids) for table in task.tables):
        return
    try:
        records = prepare(task.tables)
    except UserError:
        return
    of_rows = oracle(records, task.truth)

    def is_match(pairs: Pairs) -> Bools:
        return of_rows(records.rows_of(pairs))

    pairs = block(records, scorer=lambda pairs: np.where(is_match(pairs), 6.0, -8.0))  # there is no prior yet
    if len(pairs):
        yield Example(task.family, Target.of(records, compare(records, pairs)), is_match(pairs))
