import shutil
from types import SimpleNamespace

import pytest

from er_core.cli import main
from er_core.project.folder import Project
from er_core.project.settings import open_settings
from er_core.project.tracking.archive import last_tracked
from er_core.project.tracking.runs import track


@pytest.fixture(scope="session")
def tracked(register):
    """Make a project in a folder. Its `run` deduplicates its `file` with more options, and tracks the result."""

    def make(folder):
        folder.parent.mkdir(parents=True, exist_ok=True)
        project, file = Project(folder), shutil.copy(register.table, folder.with_suffix(".csv"))

        def run(*options, timing=None):
            assert main(["dedupe", str(file), "-o", str(folder), *map(str, options)]) == 0
            return track(project, open_settings(project).params, timing) and last_tracked(project)

        return SimpleNamespace(project=project, file=file, run=run)

    return make
