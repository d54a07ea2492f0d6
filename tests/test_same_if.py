"""The rule that rows with equal values are one entity, as a user meets it."""

import json

import polars as pl
import pytest

import er_core

PEOPLE = pl.DataFrame(
    [
        ("a", "Ann", "Lee", "1980-05-17", "ann.lee@example.org"),
        ("b", "Mrs", "Okafor", None, "Ann.Lee@example.org "),
        ("c", "Bo", "Tanaka", "1975-01-30", "annlee@example.org"),
        ("d", "Robert", "TANAKA", "30 Jan 1975", "N/A"),
        ("e", "Cy", "Okafor", None, "N/A"),
        ("f", "Dee", "Novak", "1991-11-02", None),
    ],
    ["id", "first", "last", "born", "email"],
    orient="row",
)


def text(path):
    return pl.read_csv(path, infer_schema=False)


def together(result):
    return sorted("".join(ids) for ids in result.clusters.group_by("cluster").agg("id")["id"].to_list() if len(ids) > 1)


@pytest.mark.parametrize(
    ("same_if", "expected"), [(["email"], ["ab"]), (["last + born"], ["cd"]), (["email", "last"], ["abe", "cd"])]
)
def test_equal_values_are_one_entity_and_blanks_never_count(same_if, expected):
    assert together(er_core.dedupe(PEOPLE, ignore=["last", "born", "email"], same_if=same_if)) == expected


def test_a_label_and_a_rule_that_keeps_rows_apart_both_outrank_it():
    options = {"ignore": ["last", "born", "email"], "same_if": ["email", "last"]}
    ruled = er_core.dedupe(PEOPLE, **options, must_agree=["last"])
    assert together(ruled) == ["be", "cd"]
    assert "because of the rule that last must agree" in ruled.explain("a", "b").verdict
    labelled = er_core.dedupe(PEOPLE, **options, labels=pl.DataFrame({"left_id": "a", "right_id": "e", "label": 0}))
    assert together(labelled) == ["ab", "cd"]
    assert "despite the rule that rows with the same last are one entity" in labelled.explain("b", "e").verdict


def test_an_explanation_follows_a_chain_of_rules():
    result = er_core.dedupe(PEOPLE, ignore=["last", "born", "email"], same_if=["email", "last"])
    assert result.explain("a", "b").verdict.endswith("by the rule that rows with the same email are one entity")
    assert [(step.other, step.note) for step in result.explain("a", "e").path] == [
        ("b", "by a rule"),
        ("e", "by a rule"),
    ]


@pytest.mark.parametrize("entry", ["last+first+born", "name+dob", "born+last=dob+family"])
def test_the_other_tables_columns_are_named_or_come_from_the_alignment(entry):
    name = pl.format("{}, {}", "last", "first")
    right = PEOPLE.select("id", name=name, dob="born", family="last").filter(pl.col("id") != "d")
    options = {"columns": {"align": ["last+first=name", "born=dob"]}, "ignore": ["family"]}
    assert er_core.link(PEOPLE, right, same_if=[entry], **options).metrics["ruled_in"] == 6 + ("=" in entry)


def test_a_column_that_is_not_there_is_named():
    with pytest.raises(er_core.UserError, match="The rule on 'dob' names a column that is not there"):
        er_core.dedupe(PEOPLE, same_if=["last+dob"])


def test_it_links_rows_that_were_no_candidates_and_nobody_is_asked_about_them(er, shops, tmp_path):
    ids = []
    for name, path, column in (("left", shops.left, "account"), ("right", shops.right, "ref")):
        table = text(path)
        table.with_columns(pl.Series(column, [f"K{n * n}" if n < 40 else None for n in range(len(table))])).write_csv(
            tmp_path / f"{name}.csv"
        )
        ids.append(table["id"][:40])
    ruled = set(zip(*ids, strict=True))
    link = (
        "link",
        tmp_path / "left.csv",
        tmp_path / "right.csv",
        "-o",
        tmp_path / "p",
        "--ignore",
        "account",
        "--ignore",
        "ref",
    )

    printed = er(*link, "--same-if", "account=ref", "--one-to-one", "--precision", 0.99)

    links = text(tmp_path / "p/results/links.csv")
    assert ruled <= set(links.drop("probability").rows()) and links["left_id"].is_unique().all()
    assert json.loads((tmp_path / "p/results/metrics.json").read_text())["ruled_in"] == 80
    rule = "rows with the same account and ref are one entity"
    assert f"The rule that {rule} applies to 80 rows" in printed.out
    assert f"{rule}<td>80<td>2" in (tmp_path / "p/results/report.html").read_text()
    explained = er("explain", tmp_path / "p", *min(ruled)).out
    assert f"are linked, by the rule that {rule}" in explained and "never a candidate" in explained
    er("audit", tmp_path / "p", "--export", tmp_path / "audit.csv")
    assert not ruled & set(text(tmp_path / "audit.csv").select("left_id", "right_id").rows())


def test_the_learner_asks_nothing_that_it_settles(register):
    table = text(register.table).join(text(register.truth), "id").with_columns(entity="E" + pl.col("entity"))
    asked = []
    result = er_core.dedupe(table, ignore=["entity"], same_if=["entity"])
    result.label(lambda left, right: bool(asked.append(left["entity"] == right["entity"])), 20)
    assert asked == [False] * 20
