"""Generated tasks with a known truth, and variants derived from real ones."""

from er_core.synthetic.demo import write_sample
from er_core.synthetic.derive import derived
from er_core.synthetic.domains import DOMAINS
from er_core.synthetic.generator import generate, generate_people, random_task
from er_core.synthetic.regimes import Dedupe, Link

__all__ = [
    "DOMAINS",
    "Dedupe",
    "Link",
    "derived",
    "generate",
    "generate_people",
    "random_task",
    "write_sample",
]
