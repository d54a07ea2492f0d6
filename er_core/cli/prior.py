"""`er prior`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from er_core.errors import UserError
from er_core.runtime.extras import require

if TYPE_CHECKING:
    from er_core.read.tasks import Task


def add_training_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--data", metavar="DIR", type=Path, required=True, help="labelled sets, a folder for each")
    add("--generated", metavar="N", type=int, default=700, help="how many generated tasks to add (default: 700)")


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add_training_options(parser)
    add("-o", "--output", metavar="DIR", type=Path, help="where to write it (default: over the package's own)")
    add("--cache", metavar="DIR", type=Path, default=Path("bench"), help="shared with `er bench` (default: bench)")


def tasks_in(data: Path) -> dict[Path, "Task"]:
    """Load every labelled set under `data`, keyed by its folder."""
    from er_core.read.tasks import load_task

    folders = sorted({table.parent for table in data.glob("*/table*.csv")})
    if not folders:
        raise UserError(f"{data} holds no sets, such as dblp_acm/tableA.csv. `er download {data}` fetches some.")
    return {folder: load_task(folder) for folder in folders}


def run(args: Namespace) -> None:
    from er_core.match.similarity.prior import SHIPPED
    from er_core.research.prior.held_out import Priors
    from er_core.runtime import store

    require({"deep": "Training the prior"})
    prior = Priors(list(tasks_in(args.data).values()), args.cache, args.generated).without(None)
    store.save(prior, args.output or SHIPPED)
    print(f"A prior that learned from {', '.join(prior.families)} is in {args.output or SHIPPED}.")
