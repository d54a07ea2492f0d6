"""`data/audit/`: the sample of the latest audit, with its records named by marks. Its answers are among the labels."""

from functools import partial

import polars as pl

from er_core.evaluate.audit import Audit
from er_core.identity.marked_pairs import marked
from er_core.identity.recogniser import Recogniser
from er_core.project.folder import Project
from er_core.runtime import store
from er_core.runtime.files import replace_folder


def stored_audit(project: Project) -> Audit | None:
    folder = project["audit"]
    return store.load(Audit, folder) if folder.is_dir() and not store.holds_none(folder) else None


def save_audit(project: Project, audit: Audit | None) -> None:
    replace_folder(project["audit"], partial(store.save, audit), project["work"])


def mark_audit(project: Project, recogniser: Recogniser, last_try: bool = True) -> list[pl.DataFrame]:
    """Give marks to an audit of format 1, and return its pairs. DVC needs the folder even when there is no audit."""
    if (audit := stored_audit(project)) is None:
        if not project["audit"].exists():
            save_audit(project, None)
        return []
    upgraded = audit.with_pairs(partial(marked, recogniser, last_try=last_try))
    if not all(map(pl.DataFrame.equals, audit.all_pairs(), upgraded.all_pairs())):
        save_audit(project, upgraded)
    return upgraded.all_pairs()
