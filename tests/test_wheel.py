"""The package as a user installs it: a wheel, away from the checkout, and without the extras."""

import re
import sys
import zipfile
from pathlib import Path

import pytest

from er_core.runtime.extras import EXTRAS

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="module")
def wheel(shell, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    shell(sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", folder, cwd=ROOT)
    with zipfile.ZipFile(*folder.glob("*.whl")) as archive:
        yield archive


def test_the_wheel_has_every_file_of_ours_and_claims_no_other_name(wheel):
    assert {name for name in wheel.namelist() if ".dist-info/" not in name} == {
        file.relative_to(package.parent).as_posix()
        for package in (ROOT / "er_core", ROOT / "flows/er_flows")
        for file in package.rglob("*")
        if file.is_file() and "__pycache__" not in file.parts and not file.name.startswith(".")
    }


def test_the_wheel_asks_no_index_for_a_name_of_ours_or_for_an_extra(wheel):
    [metadata] = [wheel.read(name).decode() for name in wheel.namelist() if name.endswith("/METADATA")]
    assert "\nName: er-core\n" in metadata
    assert not re.findall(r"^Requires-Dist: er(-core)?\b", metadata, re.MULTILINE)
    always = set(re.findall(r"^Requires-Dist: ([^;\n]+)$", metadata, re.MULTILINE))
    assert always and not always & {line for extra in EXTRAS.values() for line in extra.values()}
