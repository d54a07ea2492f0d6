import numpy as np
import polars as pl
import pytest

import er_core
from er_core.core.records import Field, Records, Schema
from er_core.prepare.originals import Originals
from er_core.publish.golden import golden_table
from er_core.publish.golden.survivorship_rules import GoldenOptions
from er_core.read import read_table
from er_core.read.hashes import row_hashes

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


def test_a_golden_record_prefers_a_value_that_somebody_wrote_to_joined_parts():
    left = pl.DataFrame({"id": ["a"], "title": ["Acme kettle"]})
    right = pl.DataFrame({"id": ["b", "c"], "brand": ["Acme", "Zeta"], "name": ["steel kettle", "lamp"]})
    labels = pl.DataFrame({"left_id": ["a", "a"], "right_id": ["b", "c"], "label": [1, 0]})
    for rule, title in {"common": "Acme kettle", "longest": "Acme steel kettle"}.items():
        settings = {"columns": {"align": ["title=brand+name"]}, "export": {"golden": {"*": rule}}}
        titles = er_core.link(left, right, labels=labels, **settings).tables["golden"]["title"]
        assert sorted(titles) == [title, "Zeta lamp"]


def test_spellings_of_one_value_vote_together(merge):
    names = {"is": [1] * 5, "name": ["ACME", "Acme", "Acme.", "Zenith Tools", "Zenith Tools"]}
    assert merge(names).table["name"].item() == "Acme."


def test_the_latest_goes_by_the_time_of_day_and_its_zone(merge):
    times = ["2024-03-01 9:30", "2024-03-01 10:00", "2024-03-01T12:00:00+05:00", "2024-03-01T08:00:00Z"]
    rows = {"is": [1, 1, 2, 2], "name": list("abcd"), "at": times}
    assert merge(rows, columns={"ignore": ["at"]}, rules={"name": "latest:at"}).table["name"].to_list() == ["b", "d"]


def test_the_trusted_table_gives_what_it_has(merge):
    left = {"is": [1, 1, 2], "name": ["Ann Lee", "Ann Lee", "Bob Stone"], "email": ["a@x.org", "a@x.org", "b@x.org"]}
    right = {"is": [1, 2], "name": ["A. Lee", "Bob Stone"], "email": ["ann@y.org", "N/A"]}

    def values(**options):
        return merge(left, right, columns={"align": ["name=name", "email=email"]}, **options).table[:, 2:].rows()

    assert values() == values(trust=["left"]) == [("Ann Lee", "a@x.org"), ("Bob Stone", "b@x.org")]
    assert values(trust=["right"]) == [("A. Lee", "ann@y.org"), ("Bob Stone", "b@x.org")]
    for rule in ("common", "left", "trust:left,right"):
        assert values(trust=["right"], rules={"name": rule})[0] == ("Ann Lee", "ann@y.org")


def test_columns_that_correspond_come_back_apart(merge):
    left = {"is": [1, 2, 3], "first": ["Ann", "Bob", "Cy"], "last": ["Lee", "Stone", "Young"]}
    right = {"is": [1, 2, 4], "family": ["Lee", "Stone", "Dunn"], "given": ["Annie", "Bob", "Di"]}
    made = merge(left, right, columns={"align": ["first+last=family+given"]}, find_groups=False)
    assert made.table.select("first", "last").rows() == [
        ("Annie", "Lee"),
        ("Bob", "Stone"),
        ("Cy", "Young"),
        ("Di", "Dunn"),
    ]
    assert made.groups == [["first", "last"]]


@pytest.mark.parametrize("rule", ["common", "longest", "min", "latest:born", "all"])
def test_the_lineage_names_a_record_of_the_entity_for_every_value(merge, movers, rule):
    table = movers(150, 0.4, 2, blank=0.2).cast({"id": pl.String})
    made = merge(table, rules={"*": rule})
    cells = table.unpivot(index=["id", "is"], variable_name="column")
    traced = made.lineage.cast({"column": pl.String}).join(cells, on=["id", "column"])
    assert len(traced) == len(made.lineage) and traced["is"].equals(traced["entity"])
    given = traced.group_by("entity", "column").agg(pl.col("value").sort().str.join(" | "))
    assert set(given.rows()) == set(made.table.drop("records").unpivot(index="entity").drop_nulls().rows())


def test_any_number_of_tables_go_by_their_names():
    mails = {"crm": ["a@crm.org", None], "billing": ["a@billing.org", None], "shop": ["a@shop.org", "b@shop.org"]}
    tables = [read_table(pl.DataFrame({"id": ["1", "2"], name: values})) for name, values in mails.items()]
    rows = pl.DataFrame({"table": [0, 0, 1, 1, 2, 2], "id": ["1", "2"] * 3, "record": range(6)})
    rows = rows.with_columns(hash=pl.concat(map(row_hashes, tables)))
    field = Field("mail", "text", tuple((name,) for name in mails))
    text = pl.DataFrame({"mail": [value for values in mails.values() for value in values]})
    originals = Originals(Records(Schema((field,)), rows, text, np.zeros((6, 1)), rows["hash"], 2), tables)
    made = golden_table.golden(originals, pl.Series([7, 9] * 3), GoldenOptions(list(mails), trust=["billing", "crm"]))
    assert made.table.rows() == [(7, 3, "a@billing.org"), (9, 3, "b@shop.org")]
    assert made.lineage.rows() == [(7, "crm", "billing", "1"), (9, "crm", "shop", "2")]
