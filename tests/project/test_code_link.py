import shutil
from pathlib import Path

import pytest

from er_core.errors import UserError
from er_core.project.code_link import check_code_link, link_code
from er_core.project.folder import Project
from er_core.runtime.digests import PACKAGE, code_version


@pytest.fixture
def project(tmp_path):
    link_code(project := Project(tmp_path / "project"))
    return project


def test_a_link_to_another_version_is_refused_and_a_refresh_moves_it(project, tmp_path):
    (other := tmp_path / "other").mkdir()
    (other / "api.py").touch()
    project["installed"].unlink()
    project["installed"].symlink_to(other)
    with pytest.raises(UserError, match="er refresh"):
        check_code_link(project)
    link_code(project)
    check_code_link(project)
    assert project["installed"].resolve() == PACKAGE
    assert (other / "api.py").exists()


def test_a_copy_that_followed_the_link_still_runs_and_is_linked_again(project, tmp_path):
    copy = Project(shutil.copytree(project.root, tmp_path / "copy"))
    check_code_link(copy)
    link_code(copy)
    assert copy["installed"].resolve() == PACKAGE


def test_a_file_system_without_links_gets_the_hash(tmp_path, monkeypatch):
    def refuse(*arguments, **options):
        raise PermissionError

    monkeypatch.setattr(Path, "symlink_to", refuse)
    link_code(project := Project(tmp_path))
    check_code_link(project)
    assert project["installed"].read_text() == code_version()
    project["installed"].write_text("an earlier one")
    with pytest.raises(UserError, match="er refresh"):
        check_code_link(project)
