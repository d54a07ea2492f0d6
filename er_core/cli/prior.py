"""`er prior`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from er_core.runtime.extras import require


def add_training_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--data", metavar="DIR", type=Path, required=True, help="labelled sets, a folder for each")
    add("--generated", metavar="N", type=int, default=1000, help="how many generated tasks to add (default: 1000)")


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add_training_options(parser)
    add("-o", "--output", metavar="DIR", type=Path, help="where to write it (default: over the package's own)")
    add("--seed", metavar="S", type=int, default=0, help="of the training (default: 0)")
    add("--cache", metavar="DIR", type=Path, default=Path("bench"), help="shared with `er bench` (default: bench)")


def run(args: Namespace) -> None:
    from er_core.match.similarity.prior import SHIPPED
    from er_core.research.prior.held_out import Priors
    from er_core.research.sets import sets_in
    from er_core.runtime import store

    require({"deep": "Training the prior"})
    prior = Priors(sets_in(args.data), args.cache, args.generated, seed=args.seed).without(None)
    store.save(prior, args.output or SHIPPED)
    print(f"A prior that learned from {', '.join(prior.families)} is in {args.output or SHIPPED}.")
