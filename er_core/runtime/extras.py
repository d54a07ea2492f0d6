"""The optional dependencies, and the message that says how to install those that are missing."""

import shlex
import shutil
import sys
from importlib.util import find_spec

from er_core.errors import UserError

EXTRAS = {
    "cluster": {"distributed": "distributed>=2025.1", "fsspec": "fsspec>=2025.2"},
    "deep": {
        "fasttext": "fasttext-community>=0.11.9",
        "nltk": "nltk>=3.9.1",
        "safetensors": "safetensors>=0.4",
        "torch": "torch>=2.13",
    },
    "s3": {"dvc_s3": "dvc-s3>=3.3"},
}
"""The extras of pyproject.toml: each requirement, by the module that it provides."""


def require(needs: dict[str, str]) -> None:
    """Raise one `UserError` unless these extras are installed. Each is given with what needs it. Nothing is imported.

    The message installs the requirements by their own names. er is on no package index, so a line with its name could
    fetch someone else's package.
    """
    missing = {extra: [line for module, line in EXTRAS[extra].items() if not _is_met(module, line)] for extra in needs}
    if causes := [f"{needs[extra]} needs er's extra `{extra}`." for extra, lines in missing.items() if lines]:
        requirements = " ".join(f'"{line}"' for lines in missing.values() for line in lines)
        raise UserError(f"{' '.join(causes)} Install what is missing with:\n  {_installer()} {requirements}")


def _is_met(module: str, line: str) -> bool:
    from importlib.metadata import PackageNotFoundError, version

    from packaging.requirements import Requirement

    wanted = Requirement(line)
    try:
        return bool(find_spec(module)) and wanted.specifier.contains(version(wanted.name), prereleases=True)
    except PackageNotFoundError:
        return False


def _installer() -> str:
    """The command that installs into the running environment, activated or not. One that uv made has no pip."""
    python = shlex.quote(sys.executable)
    if find_spec("pip"):
        return f"{python} -m pip install"
    return f"uv pip install --python {python}" if shutil.which("uv") else f"pip --python {python} install"
