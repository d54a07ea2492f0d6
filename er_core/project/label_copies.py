"""`state/labels/`: a copy of the labels as er last saw them, and of any that have since left `data/labels.csv`."""

import logging
import shlex
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path

import polars as pl

from er_core.core.pairs import IDS
from er_core.core.record_names import unqualified
from er_core.project.backup import back_up, restore
from er_core.project.folder import Project
from er_core.runtime.digests import digest_text
from er_core.runtime.files import replacing, write_file

log = logging.getLogger(__name__)

_LATEST = "latest.csv"


def latest_copy(project: Project) -> Path:
    if not (project["label_copies"] / _LATEST).exists():
        restore(project)
    return project["label_copies"] / _LATEST


def rescue_lost_labels(project: Project, read: Callable[[Path], pl.DataFrame]) -> None:
    """Put the rows that were deleted from the labels, by hand or by git, in a file of their own, and say so."""
    copy, file = latest_copy(project), project["labels"]
    if not copy.exists() or (file.exists() and file.read_bytes() == copy.read_bytes()):
        return
    same = [*IDS, "label", "time"]
    lost = read(copy).join(read(file), on=same, how="anti", nulls_equal=True, maintain_order="left")
    if len(lost):
        text = unqualified(lost).write_csv()
        aside = copy.with_name(f"lost-{datetime.now(UTC):%Y-%m-%d}-{digest_text(text)[:6]}.csv")
        write_file(aside, text)
        command = shlex.join(["er", "label", str(project.root), "--import", str(aside)])
        log.warning("%s has lost %d of its labels. If that was not meant, restore them: %s", file, len(lost), command)


def copy_labels(project: Project) -> None:
    copy, text = latest_copy(project), project["labels"].read_bytes()
    if not copy.exists() or copy.read_bytes() != text:
        with replacing(copy) as file:
            file.write(text)
        back_up(project, "label_copies")
