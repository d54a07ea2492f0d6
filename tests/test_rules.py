"""Hard rules, as a user meets them."""

import json

import polars as pl
import pytest

import er_core
from er_core.core.rules import ANY, NONE
from er_core.pipeline.inputs import load_model
from er_core.prepare import ColumnOptions, prepare
from er_core.prepare.rule_codes import encode_rules, find_rules
from er_core.read import read_table


def text(path):
    return pl.read_csv(path, infer_schema=False)


def codes(*columns, ignore=(), align=(), **named):
    """The code of each row for the one rule, in the user's order."""
    tables = [read_table(pl.DataFrame(each).with_row_index("id")) for each in columns]
    records = prepare(tables, ColumnOptions(ignore=ignore, align=align))
    rules = encode_rules(tables, records, find_rules(tables, records.schema, named), {})
    return records.rows.with_columns(code=rules.codes[:, 0]).sort("table", "id")["code"].to_list()


@pytest.fixture(scope="module")
def branches(shops, tmp_path_factory):
    """The shops' tables with a country that is no evidence, and a function that says which pairs agree in it."""
    folder, countries = tmp_path_factory.mktemp("branches"), []
    for name, path, column in (("left", shops.left, "country"), ("right", shops.right, "land")):
        table = text(path)
        table = table.with_columns(pl.Series(column, ["Peru", "Mali", "Peru", None] * len(table))[: len(table)])
        table.write_csv(folder / f"{name}.csv")
        countries.append(dict(table.select("id", column).rows()))

    def agree(pairs):
        return [countries[0][a] is not None and countries[0][a] == countries[1][b] for a, b, *_ in pairs.rows()]

    return folder / "left.csv", folder / "right.csv", agree


@pytest.mark.parametrize("ignore", [[], ["value"]])
@pytest.mark.parametrize(
    "values",
    [
        ["DE 123-456", "de123456", "DE123457"],
        ["123.456.789-01", "12345678901", "12345678902"],
        ["Côte d'Ivoire", "COTE DIVOIRE", "Chad"],
        ["1.234,50", "1234.5", "-1234.5"],
        ["size 1.5", "SIZE 1.5", "size 15"],
        ["11 Jan 2020", "2020-01-11", "2020-11-01"],
    ],
)
def test_values_are_compared_once_they_are_normalised(values, ignore):
    table = {"name": list("abcde"), "value": [*values, "N/A", None]}
    for kind, blank in (("must_agree", NONE), ("never_differ", ANY)):
        one, same, other, *blanks = codes(table, ignore=ignore, **{kind: ["value"]})
        assert 0 < one == same != other and blanks == [blank, blank]


@pytest.mark.parametrize("entry", ["country", "land", "country=land"])
def test_a_rule_finds_the_other_tables_column_by_the_alignment(entry):
    left, right = {"name": ["a", "b"], "country": ["Peru", "Mali"]}, {"name": ["a", "c"], "land": ["MALI", "PERU"]}
    assert codes(left, right, must_agree=[entry]) == [2, 1, 1, 2]


def test_a_part_of_a_field_is_not_taken_for_the_whole():
    left, right = {"name": ["Ann Lee"]}, {"first": ["Ann"], "last": ["Lee"]}
    assert codes(left, right, align=["name=first+last"], must_agree=["name"]) == [1, 1]
    with pytest.raises(er_core.UserError, match="Name both, as in COLUMN=last"):
        codes(left, right, align=["name=first+last"], must_agree=["last"])


def test_a_wrong_rule_changes_nothing(er, shops, tmp_path):
    printed = er("link", shops.left, shops.right, "-o", tmp_path / "p", "--never-differ", "vat", status=2)
    assert "The rule on 'vat' names a column that is not there" in printed.err
    assert not (tmp_path / "p").exists()


def test_a_rule_holds_in_the_links_the_questions_and_the_review(er, branches, shops, tmp_path):
    left, right, agree = branches
    link = "link", left, right, "-o", tmp_path / "p", "--ignore", "country", "--ignore", "land"
    er(*link)
    before = text(tmp_path / "p/results/links.csv")
    printed = er(*link, "--must-agree", "country=land")
    assert printed.err.splitlines()[0] == "Deciding matches", "no candidate or score is made again"
    after = text(tmp_path / "p/results/links.csv")
    assert all(agree(after)) and set(before.filter(agree(before)).rows()) <= set(after.rows())
    ruled_out = json.loads((tmp_path / "p/results/metrics.json").read_text())["ruled_out"]
    assert ruled_out >= agree(before).count(False) > 0
    assert f"kept {ruled_out} likely pairs apart" in printed.out
    assert f"country and land must agree<td>{ruled_out}" in (tmp_path / "p/results/report.html").read_text()
    lost = before.row(agree(before).index(False))[:2]
    assert "because of the rule that country and land must agree" in er("explain", tmp_path / "p", *lost).out

    er(*link, "--precision", 0.9999, "--truth", shops.truth, "--budget", 10)
    for command in ("label", "audit"):
        er(command, tmp_path / "p", "--export", tmp_path / f"{command}.csv")
    for file in ("label.csv", "audit.csv", "p/results/review.csv", "p/results/labels.csv"):
        assert set(agree(text(tmp_path / file))) == {True}, file


def test_a_rule_holds_with_a_saved_model_and_only_a_label_overrides_it(branches):
    left, right, agree = branches
    plain = er_core.link(left, right, ignore=["country", "land"])
    label = plain.links.filter(~pl.Series(agree(plain.links))).head(1).drop("probability").with_columns(label=1)
    ruled = er_core.link(left, right, model=plain.model, must_agree=["country=land"], labels=label)
    assert ruled.links.filter(~pl.Series(agree(ruled.links))).drop("probability").equals(label.drop("label"))


def test_a_blank_joins_no_two_values_though_the_rows_are_otherwise_identical():
    table = pl.DataFrame({"id": list("abcd"), "name": ["Acme Trading"] * 4, "vat": ["X1", None, "X2", "x 2"]})
    result = er_core.dedupe(table, ignore=["vat"], never_differ=["vat"])
    assert sorted(result.clusters.group_by("cluster").agg("id")["id"].to_list()) == [["a", "b"], ["c", "d"]]
    assert "because of the rule that vat must never differ" in result.explain("a", "c").verdict
    assert "they would break the rule that vat must never differ" in result.explain("b", "c").verdict


def test_the_papers_network_asks_nothing_that_a_rule_settles_and_its_saved_model_is_checked(register, tmp_path):
    table = text(register.table)[:30, :3].with_columns(country=pl.Series(["Peru", "Mali", "Chad"] * 10))
    result = er_core.dedupe(table, must_agree=["country"], matcher="dtal", dtal={"transfer": "none"})
    asked = []
    result = result.label(lambda left, right: asked.append(left["country"] == right["country"]) or len(asked) % 2, 10)
    assert asked == [True] * 10
    result.save_model(tmp_path / "whole")
    assert load_model(tmp_path / "whole", "dtal").weights.keys() == result.model.weights.keys()
    result.model.weights.popitem()
    result.save_model(tmp_path / "cut")
    with pytest.raises(er_core.UserError, match="not those of this release's network"):
        er_core.dedupe(table, model=tmp_path / "cut")
