"""The one table of stages. `dvc.yaml`, the fingerprints and the order of work all come from it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

INPUTS = ("tables", "labels", "truth", "model", "sources", "vectors", "synonyms", "audit")
HISTORY = "history"
"""The entity ids of earlier results, for `publish`. Unlike an input, a change to it makes no stage out of date."""
PRIOR = "prior"
"""The similarity matcher's prior. It comes with the code, unless a benchmark gives another."""


@dataclass(frozen=True)
class Stage:
    """One stage of the pipeline.

    `function` is imported only when the stage runs or its output is read, and its return annotation types that output.
    It may read only the `INPUTS` and earlier stages in `needs`, and the settings in `params`.

    A stage that the settings leave not `enabled` is never imported, and its output is None. One that is `idle` for its
    inputs only passes them on. Neither is named in the log.
    """

    name: str
    description: str
    function: str
    needs: tuple[str, ...]
    params: tuple[str, ...] = ()
    enabled: Callable[[Any], object] = lambda params: True
    idle: Callable[[Any], object] = lambda inputs: False
    on_gpu: Callable[[Any], object] = lambda params: False


_PRETRAIN = Stage(
    "pretrain",
    "Scoring candidates",
    "pipeline.stages.learning:pretrain",
    ("validate", "block", "compare", "embed", "sources", "model", PRIOR),
    ("matcher", "seed", "dtal.transfer", "dtal.batch_size", "dtal.source_pairs", "dtal.seen_of_sources"),
    on_gpu=lambda params: True,
)
_LEARN = Stage(
    "learn",
    "Learning from labels",
    "pipeline.stages.learning:learn",
    ("tables", "validate", "block", "compare", "embed", "pretrain", "labels", "truth", "model"),
    (
        "matcher",
        "seed",
        "learn.budget",
        "learn.round_size",
        "dtal.sampler",
        "dtal.batch_size",
        "dtal.seen_in_a_round",
        "rules",
        "columns.types",
    ),
    on_gpu=lambda params: params.matcher == "dtal" and not params.model,
    idle=lambda inputs: inputs["model"] or not (inputs.setting("learn.budget") or len(inputs["labels"])),
)
_RANK = Stage(
    "rank",
    "Ranking rivals",
    "pipeline.stages.learning:rank",
    ("tables", "validate", "block", "compare", "learn", "model"),
    ("matcher", "seed", "rank.feature"),
    idle=lambda inputs: inputs.setting("rank.feature") == "none" or inputs["model"],
)
_SCORING = (_PRETRAIN, _LEARN, _RANK)

_ALL = (
    Stage(
        "validate",
        "Reading the columns",
        "pipeline.stages.preparing:validate",
        ("tables", "model", "synonyms"),
        ("columns", "task", "duplicate_free"),
    ),
    Stage(
        "block",
        "Finding candidates",
        "pipeline.stages.blocking:block",
        ("validate", PRIOR),
        ("block.neighbours", "model"),
    ),
    Stage(
        "compare",
        "Comparing candidates",
        "pipeline.stages.blocking:compare",
        ("validate", "block"),
        ("block.neighbours", "model"),
    ),
    Stage(
        "embed",
        "Embedding the tokens",
        "match.dtal.embedding:embed",
        ("tables", "validate", "sources", "vectors", "model"),
        ("matcher", "baselines", "dtal.transfer"),
        enabled=lambda params: params.uses_dtal,
        on_gpu=lambda params: True,
    ),
    *_SCORING,
    # It runs the scoring stages again with another matcher, so it reads all that they read.
    Stage(
        "baselines",
        "Running the baselines",
        "pipeline.stages.baselines:baselines",
        tuple(dict.fromkeys(name for stage in _SCORING for name in stage.needs)),
        ("baselines", *dict.fromkeys(key for stage in _SCORING for key in stage.params)),
        enabled=lambda params: params.baselines and not params.model,
    ),
    Stage(
        "resolve",
        "Deciding matches",
        "pipeline.stages.deciding:resolve",
        ("validate", "block", "learn", "rank"),
        ("resolve.cardinality", "resolve.precision"),
    ),
    Stage(
        "evaluate",
        "Evaluating",
        "pipeline.stages.deciding:evaluate",
        ("tables", "validate", "block", "learn", "rank", "resolve", "baselines", "truth", "labels", "audit"),
        ("matcher",),
    ),
    Stage(
        "publish",
        "Writing the results",
        "pipeline.stages.publishing:publish",
        (HISTORY, "tables", "validate", "block", "learn", "rank", "resolve", "evaluate"),
        ("export", "columns.types", "block.neighbours"),
    ),
)

STAGES = {stage.name: stage for stage in _ALL}
"""In an order in which they can run."""


def leading_to(*names: str) -> list[Stage]:
    """These stages and all that they follow, in order."""
    wanted = set(names)
    for stage in reversed(_ALL):
        if stage.name in wanted:
            wanted.update(stage.needs)
    return [stage for stage in _ALL if stage.name in wanted]
