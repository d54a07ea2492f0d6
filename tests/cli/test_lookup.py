import polars as pl


def test_a_file_gets_an_entity_for_each_row_that_has_one(er, register, tmp_path, contents):
    table, project, new, out = (tmp_path / name for name in ("table.csv", "project", "new.tsv", "found.csv"))
    rows = pl.read_csv(register.table, infer_schema=False).rename({"id": "customer"})
    rows.write_csv(table)
    er("dedupe", table, "--id", "customer", "-o", project)
    stranger = pl.DataFrame({"customer": ["007"], rows.columns[1]: ["Zebulon Quackenbush"]})
    pl.concat([stranger, rows[:20]], how="diagonal").write_csv(new, separator="\t")
    before = contents(project / "results")

    assert "20 of 21 records match" in er("lookup", project, new, "-o", out).out

    found, clusters = (pl.read_csv(file, infer_schema=False) for file in (out, project / "results/clusters.csv"))
    assert found.columns == ["id", "entity", "probability"] and found.row(0) == ("007", None, None)
    assert set(found[1:]["id", "entity"].rows()) <= set(clusters["id", "cluster"].rows())
    assert contents(project / "results") == before
    for taken in (new, project / "results/clusters.csv", tmp_path):
        assert "Name another file" in er("lookup", project, new, "-o", taken, status=2).err
    assert "-o found.csv" in er("lookup", project, new, status=2).err
    assert "has no result" in er("lookup", tmp_path, new, "-o", out, status=2).err
