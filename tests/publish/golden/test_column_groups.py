import polars as pl
import pytest

import er_core

ADDRESS = ["street", "town", "region", "postcode"]


def mixed_addresses(table, made, columns=ADDRESS):
    """The entities whose golden values are not all of one true address."""
    pairs = made.join(table, left_on="entity", right_on="is")
    fits = pl.all_horizontal(pl.col(name).is_null() | (pl.col(name) == pl.col(f"{name}_right")) for name in columns)
    return pairs.group_by("entity").agg(fits=fits.any()).filter(~pl.col("fits"))["entity"].to_list()


def test_two_records_give_one_whole_address(er, tmp_path):
    homes = [("1723 Alexander Road", "Portland", "OR", "97205"), ("4 Elm St", "San Francisco", "CA", "94103")]
    rows = [(n, "Ann Lee", "ann@example.org", *home) for n, home in enumerate(homes)]
    pl.DataFrame(rows, ["id", *"abcdef"], orient="row").write_csv(tmp_path / "t.csv")
    (tmp_path / "labels.csv").write_text("left_id,right_id,label\n0,1,yes\n")
    printed = er("dedupe", tmp_path / "t.csv", "--labels", tmp_path / "labels.csv", "-o", tmp_path / "p")
    assert pl.read_csv(tmp_path / "p/results/tables/golden.csv", infer_schema=False).row(0)[4:] in homes
    assert "from one record: c + d + e + f." in printed.out


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("people", "share"), [(15, 0.5), (300, 0.03), (300, 0.3), (100, 1)])
def test_no_address_is_mixed_and_no_other_value_is_lost(merge, movers, people, share, seed):
    whole, table = (movers(people, share, 3 * seed + 1, blank) for blank in (0, 0.15))
    made = merge(table).table
    assert mixed_addresses(whole, made) == []
    others = ["first", "last", "born", "phone", "job"]
    known = table.group_by("is").agg(pl.col(others).drop_nulls().first()).sort("is")
    assert made.select(others[2:]).equals(known.select(others[2:]))


def test_groups_depend_on_no_name_and_no_order(merge, movers):
    table = movers(200, 0.3, 0, blank=0.1)
    made = merge(table)
    assert made.groups == [["first", "last"], ADDRESS]
    shuffled = merge(table.sample(fraction=1, shuffle=True, seed=1).select(table.columns[::-1]))
    assert shuffled.table.select(made.table.columns).equals(made.table)
    assert shuffled.lineage.cast(pl.String).sort(pl.all()).equals(made.lineage.cast(pl.String).sort(pl.all()))
    names = dict(zip(ADDRESS, ["email", "first name", "x", "price"], strict=True))
    assert merge(table.rename(names)).groups == [list(names.values()), ["first", "last"]]


def test_a_part_that_one_table_lacks_is_not_kept_from_an_old_address(merge, movers):
    table = movers(300, 0.5, 0)
    left, right = table.unique("is", keep="first"), table.unique("is", keep="last")
    for lacking in ("street", "region"):
        made = merge(left, right.drop(lacking), trust=["right"]).table
        assert mixed_addresses(table, made) == []
        stayed = left.join(right, on=["is", "postcode"])
        assert made.filter(pl.col("entity").is_in(stayed["is"].implode()))[lacking].null_count() == 0


def test_a_flat_number_does_not_follow_its_tenant(merge, movers):
    table = movers(400, 0.4, 0).with_columns(
        flat=pl.when(pl.col("street").hash() % 4 == 0).then("Flat " + pl.col("postcode").str.tail(1))
    )
    made = merge(table).table.join(table.select("street", "postcode", true="flat"), on=["street", "postcode"])
    assert made["flat"].equals(made["true"])


def test_two_coordinates_come_from_one_record(merge):
    places = {"is": [1, 1, 2, 2], "name": ["Mill", "Mill", "Quay", "Quay"]}
    places |= {"a": ["51.50735", "51.5071", "48.8566", "48.85671"], "b": ["-0.1277", "-0.12781", "2.35222", "2.3524"]}
    assert set(merge(places).table.select("a", "b").rows()) < set(zip(places["a"], places["b"], strict=True))


def test_a_name_that_was_entered_backwards_is_not_doubled(merge, movers):
    table = movers(200, 0, 0)
    backwards = pl.col("id") % 7 == 0
    table = table.with_columns(
        first=pl.when(backwards).then("last").otherwise("first"),
        last=pl.when(backwards).then("first").otherwise("last"),
    )
    assert set(merge(table).table.select("first", "last").rows()) <= set(table.select("first", "last").rows())


def test_a_blank_is_filled_only_from_a_record_that_agrees(merge):
    homes = {
        "is": [1, 1, 1, 2, 2, 2],
        "street": ["4 Elm Street", "4 Elm Street", "4 Elm St", "4 Elm Street", "4 Elm Street", "6 Elm Street"],
        "town": ["York", "York", None] * 2,
        "postcode": [None, None, "YO1 7HH"] * 2,
    }
    made = merge(homes, groups=[["street", "town", "postcode"]]).table
    assert made.drop("entity", "records").rows() == [
        ("4 Elm Street", "York", "YO1 7HH"),
        ("4 Elm Street", "York", None),
    ]


def test_stated_groups_override_the_found_ones(merge, movers):
    table = movers(200, 0.3, 0)
    assert merge(table, groups=[["region"], ["phone", "job"]]).groups == [
        ["first", "last"],
        ["phone", "job"],
        ["street", "town", "postcode"],
    ]
    apart = merge(table, find_groups=False)
    assert apart.groups == []
    assert mixed_addresses(table, apart.table)


def test_a_rule_for_one_column_chooses_the_record_for_its_group(merge, movers):
    table = movers(200, 0.5, 0)
    made = merge(table, rules={"street": "shortest"}).table
    shortest = table.group_by("is").agg(pl.col("street").str.len_chars().min()).sort("is")
    assert made["street"].str.len_chars().equals(shortest["street"])
    assert mixed_addresses(table, made) == []
    assert merge(table, rules={"town": "all"}).groups[1] == ["street", "region", "postcode"]


@pytest.mark.parametrize(
    ("export", "message"),
    [
        ({"groups": [["a", "z"]]}, "there is no column 'z'"),
        ({"groups": [["a", "b"], ["b"]]}, "'b' is in two groups"),
        ({"groups": [["a", "b"]], "golden": {"a": "max", "b": "min"}}, "one rule"),
        ({"groups": ["a", "b"]}, "should be a valid list"),
        ({"trust": ["crm"]}, "no table 'crm'"),
    ],
)
def test_a_mistake_in_the_groups_or_the_trust_is_named(export, message):
    with pytest.raises(er_core.UserError, match=message):
        er_core.dedupe(pl.DataFrame({"a": ["x"], "b": ["y"]}), export=export)


def test_the_command_states_groups_and_keeps_no_wrong_one(er, register, tmp_path):
    one, other = pl.read_csv(register.table).drop("id").columns[:2]
    assert "no column 'nom'" in er("dedupe", register.table, "-o", tmp_path, "--group", "nom+x", status=2).err
    assert not (tmp_path / "params.yaml").exists()
    assert f"{one} + {other}" in er("dedupe", register.table, "-o", tmp_path, "--group", f"{one}+{other}").out
    assert [one, other] in er_core.dedupe(register.table, export={"groups": [[one, other]]}).column_groups
