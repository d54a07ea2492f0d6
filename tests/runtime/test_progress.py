import os
import pty
import subprocess
from contextlib import suppress


def on_a_terminal(shell, *command):
    ours, theirs = pty.openpty()
    process = subprocess.Popen(command, env=shell.variables | {"TERM": "xterm"}, stdout=theirs, stderr=theirs)
    os.close(theirs)
    shown = b""
    with suppress(OSError):  # how Linux says that the other end has closed
        while chunk := os.read(ours, 65536):
            shown += chunk
    os.close(ours)
    assert process.wait() == 0, shown
    return shown.decode()


def test_a_terminal_gets_bars_and_a_pipe_gets_only_the_stages_that_have_work(shell, register, tmp_path):
    assert "\x1b[" in on_a_terminal(shell, "er", "dedupe", register.table, "-o", tmp_path / "watched")
    piped = shell("er", "dedupe", register.table, "-o", tmp_path / "piped").stderr
    assert "\x1b" not in piped and "Finding candidates" in piped
    assert "Learning from labels" not in piped and "Ranking" not in piped and "Embedding" not in piped
