"""`er papers`."""

import logging
from argparse import SUPPRESS, ArgumentParser, Namespace
from pathlib import Path

from er_core.errors import UserError
from er_core.read.tasks import TRUTH_FILE
from er_core.research.papers.plan import SETS, Run, plan
from er_core.research.papers.scale import SETTINGS
from er_core.runtime.extras import require

log = logging.getLogger(__name__)


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--data", metavar="DIR", type=Path, help="the benchmark sets, a folder for each; `er download` fetches them")
    add("-o", "--output", metavar="DIR", type=Path, required=True, help="the folder for the runs and the results")
    add("--setting", choices=SETTINGS, default="cpu", help="full: the papers' seeds and epochs (default: cpu)")
    add("--vectors", metavar="F", type=Path, help="a fastText .bin (default: one trained on the tables)")
    add("--only", metavar="PATTERN", nargs="+", default=["*"], help="make just these runs, such as 'dblp_acm-DTAL-*'")
    add("--stage", help=SUPPRESS)


def run(args: Namespace) -> None:
    from er_core.research.papers import dvc_pipeline

    require({"deep": "`er papers`"})
    if args.stage:
        return dvc_pipeline.run_stage(args.output, args.stage)
    from er_core.research.papers.log_curves import track

    present = [name for name in SETS if args.data and _has_splits(args.data / name)]
    with_truth = sorted(file.parent.name for file in args.data.glob(f"*/{TRUTH_FILE[2]}")) if args.data else []
    vectors = args.vectors and str(args.vectors.resolve())
    runs = plan(SETTINGS[args.setting], str(args.data and args.data.resolve()), present, vectors, with_truth)
    if not runs:
        raise UserError("Give --data a folder of benchmark sets, such as DIR/dblp_acm. `er download DIR` makes one.")
    if vectors and not args.vectors.is_file():
        raise UserError(f"{args.vectors}: there is no such file. Give a fastText model's .bin, or leave it out.")
    if missing := [name for name in SETS if name not in present]:
        log.info("Not in %s, so left out as targets and as sources: %s", args.data, ", ".join(missing))
    wanted = dvc_pipeline.chosen(runs, args.only)
    dvc_pipeline.write_pipeline(args.output, runs)
    for made in dvc_pipeline.reproduce(args.output, wanted):
        track(args.output, [made])
    _report(args.output, runs)
    print(f"The tables and figures are in {args.output / 'results'}. `er ui {args.output}` compares the curves.")
    return None


def _report(folder: Path, runs: list[Run]) -> None:
    from er_core.research.papers.figures import draw_figures
    from er_core.research.papers.paper_tables import tables
    from er_core.research.papers.results import results
    from er_core.runtime.files import replace_folder

    def fill(new: Path) -> None:
        rows = results(folder, runs)
        rows.write_csv(new / "rows.csv")
        (new / "tables.md").write_text(tables(rows), encoding="utf-8")
        draw_figures(rows, new)

    replace_folder(folder / "results", fill, folder)


def _has_splits(folder: Path) -> bool:
    return all((folder / f"{split}.csv").is_file() for split in ("train", "valid", "test"))
