"""`data/questions.csv`: the active learner's next questions, written after an unattended run."""

import logging
from datetime import datetime

from er_core.params import Params
from er_core.project.driver import STAMP, Driver
from er_core.project.folder import Project
from er_core.runtime.digests import digest
from er_core.runtime.files import write_file

log = logging.getLogger(__name__)

COUNT = 50


def write_questions(project: Project, params: Params) -> None:
    """Write the sheet that `er label --import` takes. An earlier sheet that someone edited is renamed, and kept."""
    file, note = project["questions"], project["state"] / "questions"
    learned = (project["learn"] / STAMP).read_text(encoding="utf-8")
    was_learned, _, as_written = (note.read_text(encoding="utf-8") if note.exists() else "").partition(" ")
    if params.model or (file.exists() and was_learned == learned):
        return
    from er_core.identity.marked_pairs import with_sheet_marks
    from er_core.label.active_learner import ActiveLearner
    from er_core.prepare.originals import Originals
    from er_core.publish.exports import questions_sheet, write_table

    driver = Driver(project, params)
    learner = ActiveLearner(driver, project["cache"])
    learner.teach(driver.fetch("learn").answers)
    sheet = questions_sheet(Originals(driver.fetch("validate"), driver.fetch("tables")), learner.questions(COUNT))
    sheet = with_sheet_marks(driver.recogniser, sheet)
    write_table(sheet, draft := project["work"] / file.name)
    if file.exists() and digest(file) != as_written:
        aside = file.rename(file.with_stem(f"{file.stem}-{datetime.now():%Y-%m-%d-%H%M%S}"))
        log.warning("%s had been written in, and is now %s. `er label --import` takes its answers.", file.name, aside)
    write_file(note, f"{learned} {digest(draft)}")
    write_table(sheet, file)
    draft.unlink()
