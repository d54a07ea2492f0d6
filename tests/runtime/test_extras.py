import shlex
import sys
import tomllib
from pathlib import Path

import pytest

import er_core
from er_core.runtime import extras
from er_core.runtime.extras import EXTRAS, require

PROJECT = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]


@pytest.fixture
def bare(monkeypatch):
    """Python takes a module that is None in `sys.modules` for one that is not installed."""
    for module in (*EXTRAS["deep"], "distributed"):
        monkeypatch.setitem(sys.modules, module, None)


def installs(message):
    """The requirements in a message's last line, which must install into this very environment."""
    words = shlex.split(message.splitlines()[-1])
    assert sys.executable in words and "install" in words
    return [word for word in words if ">=" in word]


def test_the_requirements_are_those_of_the_package():
    declared = {name: lines for name, lines in PROJECT["optional-dependencies"].items() if name != "dev"}
    assert {name: list(lines.values()) for name, lines in EXTRAS.items()} == declared


@pytest.mark.parametrize("options", [["--matcher", "dtal"], ["--baseline", "dtal"]])
def test_dtal_is_refused_before_anything_is_read_or_written(er, bare, tmp_path, options):
    printed = er("dedupe", tmp_path / "unread.csv", "-o", tmp_path / "new", *options, status=2)
    assert len(printed.err.splitlines()) == 2
    assert installs(printed.err) == PROJECT["optional-dependencies"]["deep"]
    assert not (tmp_path / "new").exists()


@pytest.mark.parametrize("command", ["prior", "bench", "papers"])
def test_a_command_that_trains_a_network_is_refused_at_once(er, bare, tmp_path, command):
    printed = er(command, "--data", tmp_path, "-o", tmp_path / "new", status=2)
    assert installs(printed.err) == PROJECT["optional-dependencies"]["deep"]


def test_a_project_that_uses_dtal_is_refused_until_it_stops(er, bare, register, tmp_path):
    er("dedupe", register.table, "-o", tmp_path)
    settings = tmp_path / "params.yaml"
    settings.write_text(settings.read_text().replace("matcher: similarity", "matcher: dtal"))
    for command in (["run"], ["refresh"], ["label", "--terminal"], ["serve", "--cron", "0 2 * * *"]):
        assert "torch>=" in er(*command, tmp_path, status=2).err
    er("dedupe", register.table, "-o", tmp_path, "--matcher", "similarity")


def test_two_missing_extras_get_one_line(bare):
    with pytest.raises(er_core.UserError, match=r"`deep`.*`cluster`") as raised:
        er_core.dedupe("unread.csv", matcher="dtal", cluster={"scheduler": "tcp://127.0.0.1:1"})
    assert installs(str(raised.value)) == [*EXTRAS["deep"].values(), EXTRAS["cluster"]["distributed"]]


def test_a_saved_dtal_model_needs_the_extra(bare, tmp_path):
    (tmp_path / "weights.safetensors").touch()
    with pytest.raises(er_core.UserError, match="`deep`"):
        er_core.dedupe("unread.csv", model=tmp_path)


def test_a_version_that_is_too_old_counts_as_missing(monkeypatch):
    monkeypatch.setitem(EXTRAS["deep"], "torch", "torch>=999")
    with pytest.raises(er_core.UserError) as raised:
        require({"deep": "dtal"})
    assert installs(str(raised.value)) == ["torch>=999"]


@pytest.mark.parametrize("uv", ["/bin/uv", None])
def test_an_environment_without_pip_gets_a_line_that_needs_none_in_it(bare, monkeypatch, uv):
    monkeypatch.setitem(sys.modules, "pip", None)
    monkeypatch.setattr(extras.shutil, "which", lambda name: uv)
    with pytest.raises(er_core.UserError) as raised:
        require({"deep": "dtal"})
    assert str(raised.value).splitlines()[-1].split()[0] == ("uv" if uv else "pip")
    assert installs(str(raised.value)) == PROJECT["optional-dependencies"]["deep"]
