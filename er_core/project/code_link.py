"""`state/code`, a link to the installed package. DVC watches the code through it, so dvc.yaml needs no local path."""

import shutil

from er_core.errors import UserError
from er_core.project.folder import Project
from er_core.runtime.digests import PACKAGE, code_version, digest
from er_core.runtime.files import write_file


def link_code(project: Project) -> None:
    """Point the link at the running package. Where no link can be made, the file holds the code's hash instead."""
    link = project["installed"]
    write_file(link.with_name(".dvcignore"), "__pycache__\n")
    if link.resolve() == PACKAGE:
        return
    if link.is_dir() and not link.is_symlink():  # the project was copied by a tool that follows links
        shutil.rmtree(link)
    link.unlink(missing_ok=True)
    try:
        link.symlink_to(PACKAGE, target_is_directory=True)
    except OSError:
        write_file(link, code_version())


def check_code_link(project: Project) -> None:
    """Refuse to run a stage with other code than DVC is watching, since it would keep that code's outputs."""
    link = project["installed"]
    if not link.exists() or link.resolve() == PACKAGE:
        return
    if (link.read_text(encoding="utf-8") if link.is_file() else digest(link)) != code_version():
        raise UserError("This project was last refreshed by another version of er. Run `er refresh .` first.")
