"""Tables of other shapes, and of other sizes."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from er_core.evaluate.metrics import quality
from er_core.read import read_frame
from er_core.read.tasks import Task, load_task
from er_core.research.bench.speed.processes import Bench, Row, truth_in
from er_core.synthetic import Dedupe, Link, generate, generate_people
from er_core.synthetic.decoys import hidden
from er_core.synthetic.draw import Draw
from er_core.synthetic.layout import sparse_attributes

_WIDTH = 100


def shapes(bench: Bench) -> Iterator[Row]:
    rows, seed = bench.rows // 10, bench.seed
    makers: dict[str, Callable[[], Task]] = {
        f"{rows:,} products with long texts": lambda: generate("products", rows, seed, shape="full"),
        f"{rows:,} rows of {_WIDTH} columns": lambda: _widened(generate_people(rows, seed), seed),
        f"{bench.rows // 1000:,} people against {bench.rows:,}": lambda: generate(
            "people", bench.rows + bench.rows // 1000, seed, regime=Link(0.8, 1000)
        ),
        f"{rows:,} people, most of one surname, town and job": lambda: _skewed(generate_people(rows, seed)),
        f"{rows:,} companies in clusters of up to 400": lambda: generate(
            "companies", rows, seed, regime=Dedupe(0.95, "heavy")
        ),
        f"{rows:,} people, 1% duplicates": lambda: generate("people", rows, seed, regime=Dedupe(0.01)),
    }
    for number, (name, make) in enumerate(makers.items()):
        yield {"work": name, **bench.er(bench.made(f"shape-{number}-{rows}", make))}


def among_decoys(bench: Bench) -> Iterator[Row]:
    """The time of these includes the evaluation that gives their blocking recall."""
    for name in ("abt_buy", "walmart_amazon"):
        task = bench.data / name
        crowd = bench.made(f"{name}-{bench.rows}", partial(hidden, load_task(task), bench.rows, bench.seed))
        yield {"work": name, **bench.er(task, "--truth", truth_in(task))}
        yield {"work": f"{name} among {bench.rows:,}", **bench.er(crowd, "--truth", truth_in(task))}


def five_times(bench: Bench) -> Iterator[Row]:
    yield {"work": f"{5 * bench.rows:,} people", **bench.er(bench.people(5 * bench.rows))}


def incremental(bench: Bench) -> Iterator[Row]:
    """`agreement` is the F1 of the pairs within one run's clusters against the other's."""
    rows = bench.rows // 5
    make = partial(generate, "products", rows, bench.seed, regime=Dedupe(0.3), shape="full")
    yield from _grown(bench, f"{bench.rows:,} people", bench.people(bench.rows))
    yield from _grown(bench, f"{rows:,} products", bench.made(f"products-{rows}", make))


def _grown(bench: Bench, name: str, task: Path) -> Iterator[Row]:
    grown, fresh = bench.new_project("grown"), bench.new_project()

    def before() -> Task:
        [table] = (whole := load_task(task)).tables
        kept = slice(len(table.ids) // 100, None)
        return replace(whole, tables=(replace(table, ids=table.ids[kept], values=table.values[kept]),))

    bench.er(bench.made(f"before-{task.name}", before), project=grown)
    model = (grown / "results" / "model").rename(bench.new_project("model"))
    rows = [bench.er(task, "--model", model, project=project) for project in (fresh, grown)]
    full, quick = (read_frame(project / "results" / "clusters.csv") for project in (fresh, grown))
    agreement = quality(quick, full.rename({"cluster": "entity"}))["f1"]
    yield {"work": f"{name}, in a new project", **rows[0]}
    yield {"work": f"{name}, 1% of them new", **rows[1], "agreement": agreement}


def _widened(task: Task, seed: int) -> Task:
    """With sparse columns that are the same in all of an entity's rows."""
    [table], truth = task.tables, task.truth
    assert truth is not None
    entity = table.ids.replace_strict(truth["id"], truth["entity"].rank("dense") - 1)
    facts, _ = sparse_attributes(_WIDTH - table.values.width, Draw(np.random.default_rng(seed), len(entity)))
    more = pl.DataFrame(facts).cast(pl.String)[entity]
    return replace(task, tables=(replace(table, values=table.values.hstack(more)),))


def _skewed(task: Task) -> Task:
    """Nine in ten of the values of three columns become one, by their initial, which few slips change."""
    [table] = task.tables
    common = {"surname": "Smith", "birth_place": "London", "occupation": "Clerk"}
    columns = (pl.col(name).str.replace(r"^[^CK].*", value) for name, value in common.items())
    return replace(task, tables=(replace(table, values=table.values.with_columns(columns)),))
