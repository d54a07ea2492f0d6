"""Whether a result is good enough, and what the reader of its report should do next."""

import shlex
from dataclasses import dataclass
from pathlib import Path

from er_core.evaluate.evaluation import Evaluation

OUT_OF_DATE = 0.1  # an audit is out of date once this share of the matched pairs has changed
_GOOD = 0.9  # a precision and recall below which a result is worth improving


@dataclass(frozen=True)
class NextStep:
    why: str
    command: str


def measured(evaluation: Evaluation) -> dict[str, float]:
    """Precision and recall by the truth, or else by an audit that is up to date. Neither is given of nothing."""
    metrics, audit = evaluation.metrics, evaluation.audit
    if "f1" in metrics:
        of_something = {"precision": metrics.get("links", metrics.get("duplicates")), "recall": evaluation.true_matches}
        return {name: metrics[name] for name, known in of_something.items() if known}
    if not audit or audit.changed > OUT_OF_DATE:
        return {}
    return {name: getattr(audit.estimate, name).value for name in ["precision"] * bool(audit.matched) + ["recall"]}


def is_good(evaluation: Evaluation) -> bool:
    """What was measured outranks the verdict, which has only the scores to go by."""
    return (
        min(figures.values()) >= _GOOD if (figures := measured(evaluation)) else evaluation.verdict.confidence == "high"
    )


def next_step(evaluation: Evaluation, project: Path | None, learns: bool) -> NextStep:
    """With no `project`, the command is Python. A saved model `learns` nothing from labels."""
    metrics = evaluation.metrics

    def step(why: str, python: str, command: str, *options: str) -> NextStep:
        return NextStep(why, shlex.join(["er", command, str(project), *options]) if project else python)

    if learns and not is_good(evaluation):
        return step("Answer a few dozen questions to improve it.", "result = result.label(labeller)", "label")
    if metrics.get("to_review"):
        python = "result = result.label(labeller, pairs=result.review)"
        return step("Answer the pairs that were left in doubt.", python, "label", "--review")
    if not measured(evaluation):
        return step(
            "Answer a random sample to measure its precision and recall.", "result = result.audit(labeller)", "audit"
        )
    return step("Look through the entities, and correct any that are wrong.", "result.show(record_id)", "show")
