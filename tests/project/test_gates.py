"""What the gates watch, and what they blame."""

import re

import polars as pl
import pytest

from er_core.project.folder import Project
from er_core.project.settings import change_settings


def change(project, **settings):
    project["params"].write_text(change_settings(project, {k.replace("__", "."): v for k, v in settings.items()}).text)


@pytest.fixture
def shop(er, tmp_path, monkeypatch):
    """Two linked tables. `check` exports them with some columns changed, and runs the checks before `validate`."""
    names = [f"{a}{b} {b}{c}son" for a in ("Al", "Bo", "Cy", "Di") for b in ("mar", "nek", "pol") for c in "bdfg"]
    notes = [f"note {n * 7919 % 1000}" for n in range(len(names))]
    tables = {
        tmp_path / "left.csv": pl.DataFrame({"name": names, "note": notes, "code": notes[::-1]}),
        tmp_path / "right.csv": pl.DataFrame({"holder": names[::-1], "memo": notes[::-1]}),
    }

    def export(edit=lambda frame: frame):
        for file, table in tables.items():
            edit(table).write_csv(file)

    def link(*options):
        export()
        er("link", *tables, "-o", tmp_path / "shop", *options)
        monkeypatch.chdir(tmp_path / "shop")
        return Project(tmp_path / "shop")

    def check(edit, status=0):
        export(edit)
        er("refresh", ".")
        return er("stage", "validate", status=status).err

    link.check = check
    return link


def blanked(name):
    """All but a few cells, so that the column can still be aligned."""
    return lambda frame: frame.with_columns(pl.when(pl.int_range(pl.len()) < 15).then(pl.selectors.matches(name)))


def without_the_rest(frame):
    return frame.drop("note", "memo", "code", strict=False).with_columns(new=1)


def test_the_columns_that_only_leaves_out_may_change_but_not_a_partner(shop):
    project = shop("--only", "name")
    assert "note" not in project["expectations"].read_text()
    shop.check(without_the_rest)
    assert "in the column 'holder', 69% of the values are blank" in shop.check(blanked("holder"), status=2)


@pytest.mark.parametrize("setting", [{"columns__only": ["name"]}, {"columns__ignore": ["note", "memo", "code"]}])
def test_a_column_that_is_left_out_later_is_no_longer_watched(shop, setting):
    change(shop(), **setting)
    shop.check(blanked("note|memo|code"))


def test_a_rules_column_is_watched_though_only_leaves_it_out(shop):
    shop("--only", "name", "--never-differ", "note=memo")
    assert "'memo'" in shop.check(blanked("memo"), status=2)


def test_a_reading_option_is_blamed_before_the_table(shop):
    project = shop()
    change(project, tables__left__id="code")
    lines = shop.check(lambda frame: frame, status=2).splitlines()
    assert lines[1] == "  the likeliest cause: the setting tables.left.id went from None to code"
    assert lines[-1].startswith("Change the setting back")


def test_a_changed_setting_is_blamed_and_changing_it_back_ends_the_refusal(night, er):
    before = night.project["params"].read_text()
    column = min(night.table.drop("id"), key=lambda column: abs(column.n_unique() - 50)).name
    change(night.project, rules__same_if=[column], gates__rows=0.4)
    lines = night.gated(status=2).err.partition("er: ")[2].splitlines()
    assert lines[1] == f"  the likeliest cause: the setting rules.same_if went from [] to ['{column}']"
    assert re.match(r"  \d+ entities would be merged", lines[2])
    assert lines[-1].startswith("Change the setting back in params.yaml or, if this was meant, run: er accept")
    er("status", ".", status=1)
    night.project["params"].write_text(before)
    er("status", ".")
