from collections import Counter
from pathlib import Path

import er_core
from er_core.compare.features import ALL_FEATURES

PACKAGE = Path(er_core.__file__).parent


def test_no_file_name_means_two_things():
    """A command's module has the command's name, and each matcher has a `matcher.py`."""
    names = Counter(file.name for file in PACKAGE.rglob("*.py") if file.parent.name != "cli")
    assert {name for name, count in names.items() if count > 1} == {"__init__.py", "matcher.py"}


def test_the_folders_of_tests_mirror_the_package():
    tests = Path(__file__).parent
    folders = {file.parent.relative_to(tests) for file in tests.rglob("test_*.py")}
    assert [folder for folder in folders if not (PACKAGE / folder).is_dir()] == [Path("flows")]


def test_no_two_features_share_a_name():
    assert len(set(ALL_FEATURES)) == len(ALL_FEATURES)
