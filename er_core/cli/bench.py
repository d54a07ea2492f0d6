"""`er bench`."""

import logging
from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from er_core.cli.prior import add_training_options
from er_core.errors import UserError
from er_core.runtime import progress
from er_core.runtime.extras import require

if TYPE_CHECKING:
    from er_core.read.tasks import Task
    from er_core.research.prior.held_out import Priors

log = logging.getLogger(__name__)

PARTS = ("splink", "dedupe", "shapes", "decoys", "five-times", "incremental", "lookup", "gazetteer", "interfaces")


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    meaning = "accuracy (the default), wide, labelling (the audit, --precision and the stopping signal), or speed"
    add(
        "what",
        metavar="WHAT",
        nargs="?",
        choices=("accuracy", "wide", "labelling", "speed"),
        default="accuracy",
        help=meaning,
    )
    add_training_options(parser)
    add("-o", "--output", metavar="DIR", type=Path, default=Path("bench"), help="results and caches (default: bench)")
    add = parser.add_argument_group("accuracy, wide and labelling").add_argument
    add("--only", metavar="SET", nargs="+", help="measure just these sets; the priors still learn from all")
    add("--labels", metavar="N", type=int, nargs="+", help="default: 0 50 100 200 500, or for wide 0 10 50 200")
    add("--folds", metavar="N", type=int, default=6, help="of families, each with a prior of its own (default: 6)")
    add("--seeds", metavar="N", type=int, default=3, help="how many times the questions are drawn (default: 3)")
    add = parser.add_argument_group("speed").add_argument
    add("--parts", metavar="PART", nargs="+", choices=PARTS, default=PARTS, help=f"default: {' '.join(PARTS)}")
    add("--rows", metavar="N", type=int, default=1_000_000, help="of a large table (default: a million)")
    add("--seed", metavar="S", type=int, default=0, help="of the generated tables (default: 0)")
    add("--splink", metavar="FILE", type=Path, help="Splink's script (default: ../peers/splink_people.py from --data)")


def run(args: Namespace) -> None:
    from er_core.research.prior.held_out import Priors
    from er_core.research.sets import sets_in

    require({"deep": "The benchmark trains priors, which"})
    sets = sets_in(args.data)
    if unknown := set(args.only or ()) - {each.task.name for each in sets}:
        raise UserError(f"{args.data} has no set named {', '.join(sorted(unknown))}.")
    if (args.output / "params.yaml").exists():
        raise UserError(f"{args.output} is a project. Name another folder for the benchmark.")
    priors = Priors(sets, args.output, args.generated, max(args.folds, 1))
    named = [each for each in sets if each.task.name in args.only] if args.only else None
    measured = named or [each for each in sets if each.wide == (args.what == "wide") and not each.stacked]
    chosen = {each.folder: each.task for each in measured}
    if args.what == "wide":
        from er_core.research.bench.wide import measure_wide

        print(
            measure_wide(
                measured, priors.without, args.labels or [0, 10, 50, 200], args.seeds, args.output / "wide.csv"
            )
        )
    elif args.what == "labelling":
        from er_core.research.bench.labelling import measure_labelling

        print(measure_labelling(list(chosen.values()), priors.without, args.seeds, args.output / "labelling.csv"))
    elif args.what == "speed":
        _speed(args, priors)
    else:
        _accuracy(args, priors, chosen)


def _accuracy(args: Namespace, priors: "Priors", tasks: dict[Path, "Task"]) -> None:
    import polars as pl

    from er_core.research.bench.accuracy import measure
    from er_core.research.bench.figures_and_tables import COLUMNS, draw_curves, tables
    from er_core.research.bench.log_to_mlflow import track

    found = []
    for folder, task in progress.track(tasks.items(), "Sets"):
        prior = priors.without(task.family)
        log.info("Measuring %s", task.name)
        found += [
            {"set": task.name, **row}
            for row in measure(task, folder, prior, args.labels or [0, 50, 100, 200, 500], args.seeds)
        ]
    rows = pl.DataFrame(found, COLUMNS)
    rows.write_csv(args.output / "accuracy.csv")
    (args.output / "accuracy.md").write_text(text := tables(rows), encoding="utf-8")
    draw_curves(rows, args.output / "accuracy.png")
    print(text)
    track(args.output, rows)
    print(f"Every figure is in {args.output / 'accuracy.csv'}. `er ui {args.output}` compares the curves.")


def _speed(args: Namespace, priors: "Priors") -> None:
    from er_core.research.bench.speed import interfaces, lookups, peers, processes, shapes, timings

    script = args.splink or args.data.resolve().parent / "peers" / "splink_people.py"
    parts: dict[str, tuple[Any, ...]] = {
        "splink": (partial(peers.beside_splink, script=script), script, args.data / "historical_50k"),
        "dedupe": (peers.beside_dedupe, args.data / "dblp_acm"),
        "shapes": (shapes.shapes,),
        "decoys": (shapes.among_decoys, args.data / "abt_buy", args.data / "walmart_amazon"),
        "five-times": (shapes.five_times,),
        "incremental": (shapes.incremental,),
        "lookup": (lookups.lookups,),
        "gazetteer": (lookups.beside_gazetteer,),
        "interfaces": (interfaces.interfaces, args.data / "abt_buy"),
    }
    if missing := [f"{part} needs {path}" for part in args.parts for path in parts[part][1:] if not path.exists()]:
        raise UserError(f"{'; '.join(missing)}. Put that there, or choose other --parts.")
    bench = processes.Bench(args.data, args.output / "speed", priors, args.rows, args.seed)
    if set(args.parts) - {"lookup", "gazetteer"}:  # those use the shipped prior
        bench.er(bench.people(min(args.rows, 40_000)))  # so that no timed run has kernels to compile
    for part in args.parts:
        log.info("Timing %s", part)
        (bench.folder / f"{part}.md").write_text(text := timings.table(list(parts[part][0](bench))), encoding="utf-8")
        print(f"## {part}\n\n{text}", flush=True)
