import logging

import pytest

from er_core.read import ReadOptions, read_frame


@pytest.fixture
def saved(tmp_path):
    """Write text or bytes to a file, and read it."""

    def read(content, name="t.csv", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_frame(tmp_path / name, ReadOptions(**options))

    return read


@pytest.fixture
def notes(caplog, monkeypatch):
    """A function that returns the warnings so far. A command may have taken the package's log over."""
    monkeypatch.setattr(logging.getLogger("er_core"), "propagate", True)
    return lambda: "\n".join(caplog.messages)
