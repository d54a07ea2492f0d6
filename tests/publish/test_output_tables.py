import polars as pl
import pytest

import er_core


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
            entities.filter(table=side)["id", "entity"].rows()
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


def test_the_lookup_has_each_row_of_the_first_table_once_and_in_order(er, shops, tmp_path):
    reference = pl.read_csv(shops.right, infer_schema=False)
    pl.concat([reference, reference.head(40).with_columns(id="copy" + pl.col("id"))]).write_csv(tmp_path / "r.csv")
    (wanted := pl.read_csv(shops.left, infer_schema=False).reverse()).write_csv(tmp_path / "l.csv")
    er("link", tmp_path / "l.csv", tmp_path / "r.csv", "-o", tmp_path / "p", "--format", "parquet", "--many-to-many")
    lookup, joined = (pl.read_parquet(tmp_path / f"p/results/tables/{name}.parquet") for name in ("lookup", "joined"))
    assert lookup[:, : wanted.width].equals(wanted)
    links = joined.filter(status="linked").group_by(id="left_id").agg(pl.len(), best=pl.col("probability").max())
    found = lookup.join(links, on="id", how="left")
    assert found["links"].to_list() == found["len"].fill_null(0).to_list()
    assert set(found["links"]) >= {0, 1, 2}
    assert found["probability"].equals(found["best"])
    shared = [name for name in joined.columns if name in lookup.columns]
    assert set(lookup.select("id", *shared).rows()) <= set(joined.select("left_id", *shared).rows())


def test_our_columns_in_a_lookup_give_way_to_the_users():
    left = pl.DataFrame({"id": ["a"], "name": ["Acme kettle"], "Probability": ["high"], "right_name": ["mine"]})
    lookup = er_core.link(left, pl.DataFrame({"id": ["b"], "name": ["Acme kettle"]}), only=["name"]).tables["lookup"]
    assert lookup.select("Probability", "right_name", "right_name_2").rows() == [("high", "mine", "Acme kettle")]
    assert lookup["probability_2"].item() > 0.5
