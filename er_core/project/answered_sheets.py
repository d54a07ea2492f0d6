"""Sheets of questions that a person may have written in. Their answers cannot be made again."""

import logging
import shutil
from datetime import datetime
from pathlib import Path

from er_core.errors import UserError
from er_core.project.folder import Project
from er_core.project.label_store import stored_labels
from er_core.read import read_labels

log = logging.getLogger(__name__)


def holds_unstored_work(project: Project, file: Path) -> bool:
    """Whether the file has answers that the project lacks, or is anything other than a sheet of questions."""
    if not file.exists() or not file.stat().st_size:
        return False
    try:
        answers = read_labels(file, unanswered=False)
    except UserError:
        return True
    return not answers.join(stored_labels(project), on=answers.columns[:3], how="anti", nulls_equal=True).is_empty()


def rescue_review(project: Project) -> None:
    """Before results/ is replaced, copy out a review.csv that was answered where it lay."""
    if holds_unstored_work(project, file := project["publish"] / "review.csv"):
        aside = shutil.copy(
            file, project["questions"].with_stem(f"questions-reviewed-{datetime.now():%Y-%m-%d-%H%M%S}")
        )
        log.warning("review.csv had been written in, and is now %s. `er label --import` takes its answers.", aside)
