"""A file's name, a column's name or a value never reaches the terminal as a control sequence."""

import pytest

import er_core
from er_core.cli import main

CODE, SHOWN = "\x1b]0;title\x07\x9b2J\r\u202e", r"\x1b]0;title\x07\x9b2J\r\u202e"


@pytest.fixture
def table(tmp_path):
    path = tmp_path / f"a{CODE}.csv"
    path.write_text(f'"na{CODE}me",town\nAnn Lee,Leeds\nBo Chan,York\n', encoding="utf-8", newline="")
    return path


def test_errors_logs_and_results_spell_them_out(er, table, tmp_path):
    refused = er("dedupe", table, "--id", "key", "-o", tmp_path / "p", status=2)
    done = er("dedupe", table, "-o", tmp_path / f"p{CODE}")
    assert f"na{SHOWN}me" in refused.err
    for text in (refused.err, done.err, done.out):
        assert SHOWN in text and text.replace("\n", "").isprintable()


def test_a_stray_argument_is_spelled_out(table, capsys):
    with pytest.raises(SystemExit):
        main(["dedupe", "a.csv", str(table), "-o", "p", f"--{CODE}"])
    assert SHOWN in (message := capsys.readouterr().err) and "\x1b]" not in message


def test_an_error_in_python_spells_them_out(table):
    with pytest.raises(er_core.UserError) as refusal:
        er_core.dedupe(table, id="key")
    assert SHOWN in str(refusal.value) and str(refusal.value).isprintable()
