import polars as pl
import pytest

import er_core

PEOPLE = pl.DataFrame(
    [
        ("a", "Ann Lee", "N/A", "9", "03/12/2019", "x"),
        ("b", "Ann Lee", "N/A", "10", "25/01/2021", "y"),
        ("c", "Ann Marie Lee", "York", None, "30/06/2020", None),
        ("007", "Bob Stone", None, "4", "01/01/2018", "z"),
    ],
    schema=["id", "name", "town", "visits", "updated", "entity"],
    orient="row",
)
LABELS = pl.DataFrame({"left_id": ["a", "b", "a"], "right_id": ["b", "c", "007"], "label": [1, 1, 0]})


def golden(table=PEOPLE, **rules):
    result = er_core.dedupe(table, labels=LABELS, ignore=["updated"], export={"golden": rules})
    return result.tables["golden"].sort("records").drop("entity_2").rows()


def test_a_golden_record_takes_the_commonest_value_that_is_not_blank_in_any_order_of_rows():
    assert golden() == golden(PEOPLE.reverse())
    assert golden() == [(1, "Bob Stone", None, "4", "01/01/2018", "z"), (3, "Ann Lee", "York", "10", "30/06/2020", "y")]


def test_other_rules_go_by_column():
    rules = {"name": "longest", "visits": "min", "updated": "max", "entity": "all"}
    assert golden(**rules)[1] == (3, "Ann Marie Lee", "York", "9", "25/01/2021", "x | y")
    assert golden(**{"*": "latest:updated"})[1] == (3, "Ann Lee", "York", "10", "25/01/2021", "y")


@pytest.mark.parametrize("rules", [{"name": "best"}, {"nom": "longest"}, {"name": "latest"}, {"name": "latest:when"}])
def test_a_wrong_rule_is_named(rules):
    with pytest.raises(er_core.UserError, match=r"export\.golden"):
        golden(**rules)


def test_the_tables_keep_every_row_and_carry_the_entity_ids(er, shops, tmp_path):
    def text(file):
        return pl.read_csv(file, infer_schema=False)

    er("link", shops.left, shops.right, "-o", tmp_path, "--format", "parquet")
    tables = {file.stem: pl.read_parquet(file) for file in (tmp_path / "results/tables").iterdir()}
    entities, joined = text(tmp_path / "results/entities.csv"), tables["joined"]
    for side in ("left", "right"):
        given = text(getattr(shops, side))
        assert tables[side].drop("entity").equals(given)
        assert set(tables[side].select("id", pl.col("entity").cast(str)).rows()) == set(
            entities.filter(table=side)[:, 1:].rows()
        )
        assert set(joined.select(f"^{side}_.*$").drop_nulls(f"{side}_id").rows()) == set(given.rows())
    assert set(joined.filter(status="linked").select("left_id", "right_id").rows()) == set(
        text(tmp_path / "results/links.csv")[:, :2].rows()
    )
    assert tables["golden"]["entity"].to_list() == sorted(set(joined["entity"]))

    alone = joined.filter(status="left only").sort("best_candidate_probability", nulls_last=True, descending=True)
    out = er("explain", tmp_path, alone["left_id"][0], alone["best_candidate"][0]).out
    assert "are not linked" in out
    assert float(out.partition("match: ")[2].partition("%")[0]) == pytest.approx(
        100 * alone["best_candidate_probability"][0], abs=0.1
    )


def test_a_golden_record_prefers_a_value_that_somebody_wrote_to_joined_parts():
    left = pl.DataFrame({"id": ["a"], "title": ["Acme kettle"]})
    right = pl.DataFrame({"id": ["b", "c"], "brand": ["Acme", "Zeta"], "name": ["steel kettle", "lamp"]})
    labels = pl.DataFrame({"left_id": ["a", "a"], "right_id": ["b", "c"], "label": [1, 0]})
    for rule, title in {"common": "Acme kettle", "longest": "Acme steel kettle"}.items():
        settings = {"columns": {"align": ["title=brand+name"]}, "export": {"golden": {"*": rule}}}
        titles = er_core.link(left, right, labels=labels, **settings).tables["golden"]["title"]
        assert sorted(titles) == [title, "Zeta lamp"]
