"""Sheets of questions that a person may have written in. Their answers cannot be made again."""

import logging
import shutil
from datetime import datetime
from pathlib import Path

from er_core.errors import UserError
from er_core.identity.marked_pairs import by_current_ids
from er_core.params import Params
from er_core.project.folder import Project
from er_core.project.label_store import stored_labels
from er_core.project.recognition import recogniser_of
from er_core.read import read_labels

log = logging.getLogger(__name__)


def holds_unstored_work(project: Project, params: Params, file: Path) -> bool:
    """Whether the file has answers that the project lacks, or is anything other than a sheet of questions."""
    if not file.exists() or not file.stat().st_size:
        return False
    try:
        answers = read_labels(file, unanswered=False)
    except UserError:
        return True
    if answers.is_empty():
        return False
    recogniser = recogniser_of(project, params)
    answers, stored = (by_current_ids(recogniser, rows) for rows in (answers, stored_labels(project)))
    return not answers.join(stored, on=answers.columns[:3], how="anti", nulls_equal=True).is_empty()


def rescue_review(project: Project, params: Params) -> None:
    """Before results/ is replaced, copy out a review.csv that was answered in place."""
    if holds_unstored_work(project, params, file := project["publish"] / "review.csv"):
        aside = shutil.copy(
            file, project["questions"].with_stem(f"questions-reviewed-{datetime.now():%Y-%m-%d-%H%M%S}")
        )
        log.warning("review.csv had been written in, and is now %s. `er label --import` takes its answers.", aside)
