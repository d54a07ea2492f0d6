import os
import pty
import subprocess
import sys
from contextlib import suppress
from types import SimpleNamespace

from er_core.runtime.progress import time_left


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


PARENT = """
import os, subprocess, sys
from er_core.runtime.progress import handed_to_child, track

for step in track(range(2), "Outer"):
    with handed_to_child() as variables:
        subprocess.run([sys.executable, "-c", sys.argv[1]], env=os.environ | variables, check=True)
"""


def test_a_child_process_draws_its_parents_bar_above_its_own(shell):
    child = "from er_core.runtime.progress import bar\nprint('<<')\nwith bar('Inner'): pass\nprint('>>')"
    shown = on_a_terminal(shell, sys.executable, "-c", PARENT, child)
    first, second = (part.partition(">>")[0] for part in shown.split("<<")[1:])
    assert first.index("Outer") < first.index("  Inner")
    assert "left" not in first and "left" in second


def test_steps_of_any_length_get_an_estimate():
    assert time_left(SimpleNamespace(completed=2, remaining=3, elapsed=7200)) == "about 3:00:00 left"
    assert time_left(SimpleNamespace(completed=0, remaining=5, elapsed=7200)) == ""


def test_a_command_that_uses_colorama_leaves_no_code_as_text(shell):
    code = "import colorama, er_core.cli.status as c; c.run = lambda args: colorama.init(); import er_core.__main__"
    assert "x1b" not in on_a_terminal(shell, sys.executable, "-c", code, "status", ".")
