"""`python -m` this module `PRIOR ...` is `er ...` with another prior, one that has not seen the tables."""

import runpy
import sys
from pathlib import Path

from er_core.runtime.startup import collect_garbage_seldom

if __name__ == "__main__":
    collect_garbage_seldom()
    from er_core.match.similarity import prior

    prior.SHIPPED = Path(sys.argv.pop(1))
    runpy.run_module("er_core", run_name="__main__")
