import datetime
import shutil
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import polars as pl
import pytest

import er_core
from er_core import UserError
from er_core.core.logistic import sigmoid
from er_core.synthetic import Dedupe, generate
from er_core.synthetic.demo import three_systems

STRANGER = {"first_name": "Zebulon", "family_name": "Quackenbush", "born": "1901-02-03", "mail": "zq@example.org"}


def entities(matches):
    return [match.entity for match in matches]


def with_a_slip(row):
    return row | {"first_name": row["first_name"] + "e", "role": None}


def full_rows(frame):
    return frame.drop_nulls(["first_name", "family_name", "born", "mail", "member_no", "region"]).to_dicts()


def test_new_records_get_the_entities_that_a_full_run_gives_them(customers, people):
    cluster = dict(er_core.dedupe(people).clusters["id", "cluster"].rows())
    wanted = {cluster[id]: entity for id, entity in customers.entity.items()}
    found = er_core.open_project(customers.folder).lookup_table(customers.new)
    assert found["id"].equals(customers.new["id"]) and 20 < found["entity"].count() < 80
    assert sum(entity == wanted.get(cluster[id]) for id, entity, _ in found.rows()) >= 98


@pytest.mark.parametrize("budget", [0, 30])
def test_a_pair_scores_as_in_a_run_with_the_same_model(opened, budget):
    task = generate("products", 1500, regime=Dedupe(0.5))
    table = task.tables[0].values.with_columns(id=task.tables[0].ids).sample(fraction=1, shuffle=True, seed=0)
    before = er_core.dedupe(table[30:], truth=task.truth, budget=budget)
    run, finder = er_core.dedupe(table, model=before.model)._run, opened(before).finder()
    rows, ids = run.fetch("validate").rows_of(run.fetch("block")), run.fetch("validate").rows["id"]
    theirs = dict(zip(map(frozenset, zip(ids[rows.left], ids[rows.right])), run.fetch("rank").logit))  # noqa: B905

    ours, known = finder.find(table[:30].to_dict()).compared, finder.fit.entities
    names = [known.row_ids[row] for row in known.heads[known.head_start[ours.record]]]
    logit = np.array([theirs.get(frozenset(pair), np.nan) for pair in zip(table["id"][ours.new], names, strict=True)])
    likely = logit > -4
    assert likely.sum() > 10 and np.abs(sigmoid(ours.logit) - sigmoid(logit))[likely].mean() < 0.03


def test_every_known_row_is_in_its_own_entity(customers):
    found = er_core.open_project(customers.folder).lookup_table(customers.known)
    assert dict(found["id", "entity"].rows()) == customers.entity
    assert found["probability"].min() == 1


def test_a_match_has_its_golden_record_and_its_reasons(customers):
    sizes = Counter(customers.entity.values())
    row = next(row for row in full_rows(customers.known) if sizes[customers.entity[row["id"]]] == 1)
    golden = pl.read_csv(customers.folder / "tables/golden.csv", infer_schema=False)
    [match] = er_core.open_project(customers.folder).lookup(with_a_slip(row))
    assert match.entity == match["entity"] == customers.entity[row["id"]] == customers.entity[match.id]
    assert 0.9 < match.probability <= 1
    assert match.golden == golden.filter(entity=str(match.entity)).drop("entity", "records").row(0, named=True)
    reasons = {reason.field: reason for reason in match.reasons}
    assert (reasons["first_name"].comparison, reasons["mail"].comparison) == ("similar", "equal")
    assert "role" not in reasons and sum(reason.weight for reason in match.reasons) > 0


def test_a_stranger_or_a_blank_matches_nothing(customers):
    project = er_core.open_project(customers.folder)
    assert project.lookup(STRANGER) == project.lookup({"mail": None}) == project.lookup({"mail": "n/a"}) == []
    near = project.lookup(STRANGER, min_probability=0, limit=3)
    assert len(near) == 3 and 0.5 > near[0].probability >= near[1].probability >= near[2].probability


def test_a_few_columns_are_enough(customers):
    project, rows = er_core.open_project(customers.folder), full_rows(customers.known)[:40]
    found = project.lookup_many({name: row[name] for name in ("first_name", "family_name", "born")} for row in rows)
    assert sum(entities(own)[:1] == [customers.entity[row["id"]]] for own, row in zip(found, rows, strict=True)) >= 38


def test_values_and_names_may_come_as_python_has_them(customers, caplog):
    project = er_core.open_project(customers.folder)
    row = full_rows(customers.known.filter(pl.col("born").str.contains(r"^\d+ [A-Z][a-z]{2} \d{4}$")))[0]
    written = {name: row[name] for name in ("family_name", "born", "member_no")}
    born = datetime.datetime.strptime(row["born"], "%d %b %Y").date()
    typed = {"Family_Name ": row["family_name"], "born": born, "member_no": int(row["member_no"]), "mail": np.nan}
    assert project.lookup(typed | {"shoe size": 9}) == project.lookup(written) != []
    assert "shoe size" in caplog.text


def test_an_answer_depends_on_no_other_record_and_no_other_thread(customers, contents):
    before, project, rows = contents(customers.folder), er_core.open_project(customers.folder), customers.new.to_dicts()
    with ThreadPoolExecutor(8) as threads:
        alone = list(threads.map(project.lookup, rows))
    together = project.lookup_many(rows[::-1] * 2)[: len(rows)][::-1]
    assert list(map(entities, alone)) == list(map(entities, together))
    probabilities = ([match.probability for own in found for match in own] for found in (alone, together))
    np.testing.assert_allclose(*probabilities, atol=2e-4)
    assert contents(customers.folder) == before


def test_a_linked_project_is_searched_in_both_tables_under_the_names_of_either(opened, people):
    rows = pl.DataFrame(full_rows(people.unique("family_name", keep="none", maintain_order=True)))[:90]
    names = {"first_name": "given", "family_name": "surname", "mail": "email"}
    result = er_core.link(rows[:60], rows[30:].with_columns(role=None).drop("role").rename(names))
    project = opened(result)
    for row, table in ((rows.row(0, named=True), "left"), (rows.row(-1, named=True), "right")):
        for record in (with_a_slip(row), {names.get(name, name): value for name, value in with_a_slip(row).items()}):
            assert [(match.table, match.id) for match in project.lookup(record)] == [(table, row["id"])]
    assert len(project.lookup(with_a_slip(rows.row(45, named=True)))) == 1


def test_several_tables_take_records_under_the_names_of_each(tmp_path):
    task = three_systems(3000)
    frames = {table.short_name: table.values.with_columns(id=table.ids) for table in task.tables}
    frames = {name: frame.sample(fraction=1, shuffle=True, seed=0) for name, frame in frames.items()}
    er_core.dedupe({name: frame[100:] for name, frame in frames.items()}, must_agree=["plan"]).save(tmp_path)
    project = er_core.open_project(tmp_path)
    whole = er_core.dedupe(frames, must_agree=["plan"]).entities
    entity = {(table, id): own for table, id, own in whole["table", "id", "entity"].rows()}
    agreeing = []
    for name, frame in frames.items():
        known = {own for (table, id), own in entity.items() if id not in frames[table]["id"][:100]}
        for id, found in zip(frame["id"], project.lookup_many(frame[:100].to_dicts()), strict=False):
            own = entity[name, id]
            agreeing.append(entity[found[0].table, found[0].id] == own if found else own not in known)
    assert sum(agreeing) >= 0.95 * len(agreeing) == 285
    row = frames["billing"].drop_nulls().row(-1, named=True)
    assert project.lookup(row)[0].id == row["id"] and project.lookup(row | {"plan": "Another"}) == []


def test_rules_outrank_the_score(opened, people):
    table = pl.DataFrame(full_rows(people.unique("member_no", keep="none", maintain_order=True)))[:150]
    table = table.with_columns(card=pl.format("C-{}-{}", "member_no", "id"))
    rules = {"must_agree": ["region"], "never_differ": ["born"], "same_if": ["card"]}
    project, row = opened(er_core.dedupe(table, ignore=["card"], **rules)), table.row(0, named=True)
    [match] = project.lookup(similar := with_a_slip(row) | {"card": None})
    assert entities(project.lookup(similar | {"born": None, "region": row["region"].lower()})) == [match.entity]
    for broken in ({"region": "Elsewhere"}, {"region": None}, {"born": "1901-02-03"}):
        assert project.lookup(similar | broken) == project.lookup(row | broken) == []
    [ruled] = project.lookup({"first_name": "Zebulon", "region": row["region"], "card": row["card"].replace("-", " ")})
    assert (ruled.entity, ruled.probability, ruled.reasons[0].comparison) == (match.entity, 1, "rule")


def test_labels_decide_which_entity_a_record_is_in(opened, people):
    one, other, *rest = full_rows(people.unique("family_name", keep="none", maintain_order=True))[:60]
    twin = rest[0] | {"id": "twin", "first_name": rest[0]["first_name"].upper()}
    labels = pl.DataFrame({"left_id": [one["id"], "twin"], "right_id": [other["id"], rest[0]["id"]], "label": [1, 0]})
    table = pl.DataFrame([one, other, twin, *rest])
    project = opened(er_core.dedupe(table, labels=labels, model=er_core.dedupe(table).model))
    assert entities(project.lookup(with_a_slip(one))) == entities(project.lookup(with_a_slip(other))) != []
    assert [project.lookup(row)[0].id for row in (twin, rest[0])] == ["twin", rest[0]["id"]]
    assert project.lookup(twin)[0].entity != project.lookup(rest[0])[0].entity


def test_a_decision_holds_in_the_next_lookup(er, people, tmp_path):
    people[:300].write_csv(tmp_path / "people.csv")
    er("dedupe", tmp_path / "people.csv", "-o", tmp_path / "project")
    project, rows = er_core.open_project(tmp_path / "project"), full_rows(people[:300])
    one, other = (
        rows[0],
        next(row for row in rows if entities(project.lookup(row)) != entities(project.lookup(rows[0]))),
    )
    er("merge", tmp_path / "project", one["id"], other["id"])
    assert project.lookup(with_a_slip(one))[0].entity == project.lookup(with_a_slip(other))[0].entity


def test_an_open_project_follows_each_result_and_forgets_what_was_deleted(er, people, tmp_path, contents):
    table, folder = tmp_path / "people.csv", tmp_path / "project"
    pl.concat([people[:100], pl.DataFrame([STRANGER | {"id": "z"}])], how="diagonal").write_csv(table)
    er("dedupe", table, "-o", folder)
    project = er_core.open_project(folder)
    assert [match.id for match in project.lookup(STRANGER)] == ["z"]
    people[:100].write_csv(table)
    er("dedupe", table, "-o", folder)
    assert project.lookup(STRANGER) == []
    assert not [name for name, data in contents(folder / "results/fit").items() if b"uackenbush" in data]


def test_the_order_of_the_rows_changes_no_byte_of_the_fit(customers, tmp_path, contents):
    er_core.dedupe(customers.known.reverse()).save(tmp_path)
    assert contents(tmp_path / "fit") == contents(customers.folder / "fit")


def test_a_result_with_a_ranking_is_refused_by_name(shops, tmp_path):
    options = {"truth": shops.truth, "budget": 40, "rank": {"feature": "logistic"}}
    er_core.link(shops.left, shops.right, **options).save(tmp_path)
    with pytest.raises(UserError, match=r"rank\.feature"):
        er_core.open_project(tmp_path)


def test_mistakes_are_named(customers, tmp_path):
    project = er_core.open_project(customers.folder)
    for record, message in [
        ({"shoe size": 9}, "none of the columns.*family_name"),
        ({}, "none of the columns"),
        ("Ann Lee", "is a dict"),
        ({"mail": "x" * 1_000_001}, "'mail'.*longer than"),
        ({"mail": "\ud800"}, "'mail'.*Unicode"),
    ]:
        with pytest.raises(UserError, match=message):
            project.lookup(record)
    with pytest.raises(UserError, match="from 0 to 1"):
        project.lookup(STRANGER, min_probability=50)
    with pytest.raises(UserError, match="has no result"):
        er_core.open_project(tmp_path)
    shutil.copytree(customers.folder, tmp_path / "copy")
    (file := tmp_path / "copy/fit/index.members.npy").write_bytes(file.read_bytes()[:1000])
    with pytest.raises(UserError, match=r"damaged.*Run the project again"):
        er_core.open_project(tmp_path / "copy")
