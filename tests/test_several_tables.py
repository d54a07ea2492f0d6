"""Three or more tables, and two that are deduplicated together, from the commands and from Python."""

import json
import shutil
import sqlite3
from contextlib import closing
from types import SimpleNamespace

import polars as pl
import pytest

import er_core
from er_core.errors import UserError
from er_core.read.tasks import load_task, save_task
from er_core.synthetic.demo import three_systems

NAMES = ("crm", "billing", "shop")


def read(file):
    return pl.read_csv(file, infer_schema=False)


def groups(entities):
    """The entities as sets of records, whatever their ids."""
    records = entities.select("entity", record=pl.format("{}:{}", "table", "id"))
    return {frozenset(each) for each in records.group_by("entity").agg("record")["record"].to_list()}


@pytest.fixture(scope="module")
def systems(tmp_path_factory):
    folder = tmp_path_factory.mktemp("systems") / "task"
    save_task(three_systems(200, seed=1), folder)
    paths = {name: folder / "sources" / f"{name}.csv" for name in NAMES}
    truth = read(folder / "entities.csv")
    return SimpleNamespace(
        folder=folder,
        paths=paths,
        files=list(paths.values()),
        frames={name: read(path) for name, path in paths.items()},
        truth=folder / "entities.csv",
        entity={(table, id): entity for table, id, entity in truth.rows()},
    )


@pytest.fixture(scope="module")
def result(systems):
    return er_core.link(*systems.files, truth=systems.truth)


def strangers(systems):
    """Two records with the same id that are not one entity."""
    return next(id for id in map(str, range(50)) if systems.entity["crm", id] != systems.entity["billing", id])


def match(systems, one, other):
    """Two records of one entity, from these tables."""
    ends = [[record for record in systems.entity if record[0] == table] for table in (one, other)]
    return next((a, b) for a in ends[0] for b in ends[1] if a != b and systems.entity[a] == systems.entity[b])


def labelled(project):
    rows = read(project / "results/labels.csv").rows()
    return [{row[:2], row[2:4]} for row in rows]


def entity_of(project, table, id):
    return read(project / "results/entities.csv").filter(table=table, id=id)["entity"].item()


def test_the_command_gives_every_record_its_entity_and_one_golden_row_for_each(er, systems, result, tmp_path):
    er("link", *systems.files, "--truth", systems.truth, "-o", tmp_path / "p")
    results = tmp_path / "p/results"
    entities, golden = read(results / "entities.csv"), read(results / "tables/golden.csv")
    assert entities.columns[:3] == ["table", "id", "entity"]
    assert set(entities.select("table", "id").rows()) == systems.entity.keys()
    assert json.loads((results / "metrics.json").read_text())["f1"] > 0.9
    assert groups(entities) == groups(result.entities)
    assert sorted(golden["entity"]) == sorted(entities["entity"].unique())
    for name in NAMES:
        own = read(results / f"tables/{name}.csv")
        assert own[:, :2].equals(systems.frames[name][:, :2])
        assert set(own.select("id", "entity").rows()) == set(entities.filter(table=name).select("id", "entity").rows())
    lineage = read(results / "tables/lineage.csv")
    assert lineage.join(entities, on=["table", "id", "entity"], how="anti").is_empty()


def test_the_order_and_names_of_the_tables_change_nothing(systems, result):
    frames = [systems.frames[name] for name in ("shop", "crm", "billing")]
    turned = er_core.link(*(frame.reverse().select(frame.columns[::-1]) for frame in frames)).entities
    names = {"table1": "shop", "table2": "crm", "table3": "billing"}
    assert groups(turned.with_columns(pl.col("table").replace(names))) == groups(result.entities)


def test_two_tables_are_deduplicated_together(er, systems, tmp_path):
    er("dedupe", f"left={systems.paths['crm']}", f"right={systems.paths['shop']}", "-o", tmp_path / "p")
    found = groups(read(tmp_path / "p/results/entities.csv"))
    assert any(sum(record.startswith("left:") for record in group) > 1 for group in found)
    assert any(len({record.split(":")[0] for record in group}) == 2 for group in found)
    assert found == groups(er_core.dedupe({"left": systems.frames["crm"], "right": systems.frames["shop"]}).entities)


def test_labels_name_their_tables(er, systems, tmp_path):
    id, project = strangers(systems), tmp_path / "p"
    file = tmp_path / "labels.csv"
    file.write_text(f"left_table,left_id,right_table,right_id,label\ncrm,{id},billing,{id},1\ncrm,{id},shop,{id},0\n")
    er("link", *systems.files, "--labels", file, "-o", project)
    assert entity_of(project, "crm", id) == entity_of(project, "billing", id) != entity_of(project, "shop", id)
    for part in ("data", "results"):
        stored = read(project / part / "labels.csv").select(read(file).columns)
        assert sorted(stored.rows()) == sorted(read(file).rows())
    again = er_core.link(systems.frames, labels=project / "data/labels.csv")
    assert again.metrics["labels"] == er_core.link(systems.frames, labels=again.labels).metrics["labels"] == 2
    assert "in one cluster" in er("explain", project, f"crm:{id}", f"billing:{id}").out
    assert "NAME:ID" in er("explain", project, id, id, status=2).err


def test_a_sheet_of_questions_is_answered_and_imported(er, systems, tmp_path):
    project, file = tmp_path / "p", tmp_path / "sheet.csv"
    er("link", *systems.files, "-o", project)
    er("label", project, "--export", file)
    sheet = read(file)
    ends = sheet.select("left_table", "left_id", "right_table", "right_id").rows()
    sheet = sheet.with_columns(label=pl.Series([int(systems.entity[e[:2]] == systems.entity[e[2:]]) for e in ends]))
    sheet.with_columns(left_id=pl.col("left_id") + "1").write_csv(file)
    assert "the left_id was" in er("label", project, "--import", file, status=2).err
    sheet.write_csv(file)
    er("label", project, "--import", file)
    stored = read(project / "data/labels.csv").select("left_table", "left_id", "right_table", "right_id").rows()
    assert sorted(stored) == sorted(ends)
    assert json.loads((project / "results/metrics.json").read_text())["labels"] == len(ends)


@pytest.mark.parametrize(("command", "first"), [("dedupe", 1), ("link", 2), ("dedupe", 2)])
def test_adding_a_table_keeps_labels_and_entity_ids(er, systems, tmp_path, command, first):
    project, other = tmp_path / "p", NAMES[first - 1]
    pair = match(systems, "crm", other)
    ids = [":".join(end) if (command, first) == ("dedupe", 2) else end[1] for end in pair]
    (tmp_path / "labels.csv").write_text(f"left_id,right_id,label\n{ids[0]},{ids[1]},1\n")
    er(command, *systems.files[:first], "--labels", tmp_path / "labels.csv", "-o", project)
    before = read(
        project / "results/tables" / {1: "table.csv", 2: "left.csv" if command == "link" else "crm.csv"}[first]
    )
    er(command, *systems.files, "-o", project)
    after = read(project / "results/tables/crm.csv")
    # Where two entities become one, only one id can stay.
    assert after.filter(after["entity"] == before["entity"])["entity"].n_unique() > 0.95 * after["entity"].n_unique()
    assert labelled(project) == [set(pair)]
    assert read(project / "data/labels.csv").select("left_table", "right_table").rows() == [("crm", other)]
    assert sorted(folder.name for folder in (project / "data/tables").iterdir()) == sorted(NAMES)


def test_a_table_is_renamed_and_another_leaves_and_returns(er, systems, tmp_path):
    project, (account, buyer) = tmp_path / "p", match(systems, "billing", "shop")
    (tmp_path / "labels.csv").write_text(f"left_id,right_id,label\nbilling:{account[1]},shop:{buyer[1]},1\n")
    er("dedupe", *systems.files, "--labels", tmp_path / "labels.csv", "-o", project)
    first = read(project / "results/entities.csv")
    assert "1 label set aside" in er("dedupe", *systems.files[:2], "-o", project).out
    er("dedupe", f"web={systems.paths['shop']}", *systems.files[:2], "-o", project)
    assert labelled(project) == [{account, ("web", buyer[1])}]
    last = read(project / "results/entities.csv").with_columns(pl.col("table").replace("web", "shop"))
    assert len(first.join(last, on=["table", "id", "entity"])) > 0.95 * len(first)


def test_a_saved_model_takes_its_tables_by_name(systems, result):
    turned = dict(reversed(systems.frames.items()))
    assert groups(er_core.link(turned, model=result.model).entities) == groups(result.entities)
    with pytest.raises(UserError, match="made for the tables crm, billing, shop"):
        er_core.link(*systems.frames.values(), model=result.model)


def test_rules_bind_the_tables_that_have_their_columns(systems):
    entities = er_core.link(systems.frames, must_agree=["date_of_birth"]).entities
    born = systems.frames["crm"].join(entities.filter(table="crm"), on="id").group_by("entity")
    assert born.agg(pl.col("date_of_birth").n_unique())["date_of_birth"].max() == 1
    assert len(set(entities.filter(table="shop")["entity"]) & set(entities.filter(table="crm")["entity"])) > 20
    entities = er_core.link(systems.frames, same_if=["email=login"], only=["town"]).entities
    emails = [
        systems.frames[name].join(entities.filter(table=name), on="id").select("entity", email=column)
        for name, column in (("crm", "email"), ("shop", "login"))
    ]
    both = emails[0].join(emails[1], on="email")
    assert len(both) > 20
    assert (both["entity"] == both["entity_right"]).all()


def test_each_table_has_its_own_reading_options(er, systems, tmp_path):
    systems.frames["shop"].rename({"id": "no"}).write_csv(tmp_path / "web shop.v2.csv", separator=";")
    er("link", *systems.files[:2], tmp_path / "web shop.v2.csv", "--id", "web_shop_v2=no", "-o", tmp_path / "p")
    assert entity_of(tmp_path / "p", "web_shop_v2", "7")


@pytest.mark.parametrize(
    ("more", "message"),
    [
        (["CRM=x.csv"], "two tables are named 'crm'"),
        ([f"t{n}=x.csv" for n in range(98)], "limit of 100"),
        (["--one-to-one"], "a cardinality is for linking two tables"),
        (["--left-id", "id"], "--id NAME="),
        (["--duplicate-free", "web"], "there is no table 'web'"),
        (["--align", "crm:nothing=customer"], "has no column 'nothing'"),
    ],
)
def test_a_mistake_is_refused_with_its_remedy(er, systems, tmp_path, more, message):
    assert message in er("link", *systems.files, *more, "-o", tmp_path / "p", status=2).err
    assert not (tmp_path / "p").exists()


def test_a_task_of_several_tables_is_saved_and_loaded(systems, tmp_path):
    task = load_task(shutil.copytree(systems.folder, tmp_path / "task"))
    assert [table.short_name for table in task.tables] == sorted(NAMES)
    assert set(task.truth["id"]) == {f"{table}:{id}" for table, id in systems.entity}


def test_the_lookup_table_has_the_first_tables_rows_with_their_match_in_each_other(systems, result):
    lookup, entities = result.tables["lookup"], result.entities
    assert lookup["id"].equals(systems.frames["crm"]["id"])
    for name in NAMES[1:]:
        own = entities.filter(table=name)
        assert lookup[f"{name}_id"].replace_strict(own["id"], own["entity"]).eq(lookup["entity"]).all()
        assert lookup[f"{name}_links"].to_list() == [own["entity"].eq(each).sum() for each in lookup["entity"]]
        assert lookup[f"{name}_id"].is_null().equals(lookup[f"{name}_links"] == 0)
        assert lookup[f"{name}_probability"].mean() > 0.9


def test_golden_values_come_from_the_trusted_table_and_go_to_the_database(er, systems, tmp_path):
    options = "--trust", "billing", "--duplicate-free", "billing", "--database", tmp_path / "w.db"
    assert "billing 0" in er("link", *systems.files, *options, "-o", tmp_path / "p").out
    with closing(sqlite3.connect(tmp_path / "w.db")) as database:
        entities = database.execute('select "table", id, entity from er_entities').fetchall()
        emails = dict(database.execute("select entity, email from er_golden").fetchall())
    assert {row[:2] for row in entities} == systems.entity.keys()
    given = dict(systems.frames["billing"].select("id", "invoice_email").filter(pl.last().str.contains("@")).rows())
    assert all(emails[entity] == given[id] for table, id, entity in entities if table == "billing" and id in given)


def test_one_table_that_stacks_them_is_resolved_as_well(systems, result):
    frames = [frame.with_columns(id=f"{name}:" + pl.col("id")) for name, frame in systems.frames.items()]
    truth = read(systems.truth).select("entity", id=pl.format("{}:{}", "table", "id"))
    stacked = er_core.dedupe(pl.concat(frames, how="diagonal"), truth=truth)
    assert stacked.metrics["f1"] > result.metrics["f1"] - 0.05
    assert stacked.tables["golden"].width == result.tables["golden"].width


def test_questions_an_audit_and_a_target_precision(systems, result):
    def labeller(left, right):
        return systems.entity[record_of(left)] == systems.entity[record_of(right)]

    def record_of(row):
        return next(name for name, frame in systems.frames.items() if frame.columns == list(row)), row["id"]

    taught = result.label(labeller, 20).audit(labeller, 40)
    assert taught.metrics["labels"] == len(taught.suspects) > 20
    assert taught.estimate
    careful = er_core.link(systems.frames, precision=0.999)
    assert careful.label(labeller, 3, pairs=careful.review).metrics["labels"] == 3


def test_an_explanation_says_when_a_table_without_duplicates_kept_two_records_apart(systems):
    one, other = match(systems, "crm", "crm")
    explanation = er_core.link(systems.frames, duplicate_free=["crm"]).explain(":".join(one), ":".join(other))
    assert "would have two records of crm" in str(explanation)


def test_a_gate_names_the_table_that_has_shrunk_and_settings_need_a_refresh(er, systems, tmp_path, monkeypatch):
    shop = shutil.copy(systems.paths["shop"], tmp_path)
    er("link", *systems.files[:2], shop, "-o", tmp_path / "p")
    monkeypatch.chdir(tmp_path / "p")
    systems.frames["shop"][:30].write_csv(shop)
    er("refresh", ".")
    assert "shop.csv: there are 30 rows" in er("stage", "validate", status=2).err
    settings = tmp_path / "p/params.yaml"
    settings.write_text(
        settings.read_text().replace("  crm:", "  _:").replace("  shop:", "  crm:").replace("  _:", "  shop:")
    )
    assert "`tables` in" in er("stage", "validate", status=2).err


def test_a_table_that_shares_no_column_still_has_its_duplicates_found(systems):
    crm, other = systems.frames["crm"], pl.DataFrame({"reading": ["1.5", "7.25", "3"]})
    together = er_core.dedupe(crm, other).metrics["duplicates_in.table1"]
    assert together >= 0.9 * er_core.dedupe(crm).metrics["duplicates"] > 0


def test_the_model_that_mlflow_loads_takes_a_dict_of_tables(systems, result, tmp_path):
    from er_core.project.tracking.pyfunc import SavedMatcher

    result.save_model(tmp_path / "model")
    options = {"task": "link", "tables": {name: {"id": None} for name in NAMES}}
    (tmp_path / "options").write_text(json.dumps(options))
    context = SimpleNamespace(artifacts={name: str(tmp_path / name) for name in ("model", "options")})
    assert groups(SavedMatcher().predict(context, systems.frames)) == groups(result.entities)


def test_postgresql_gets_every_tables_records(result, warehouse):
    import psycopg

    result.write_back("env:WAREHOUSE")
    with psycopg.connect(warehouse) as database:
        rows = database.execute('select "table", id, entity from er_entities').fetchall()
    assert sorted(rows) == sorted(result.entities.select("table", "id", "entity").rows())
