import re
import shlex
from datetime import date, timedelta
from html import unescape

import polars as pl
import pytest

import er_core
from er_core.evaluate.curve import MOST_POINTS, rounds_to_measure
from er_core.read import read_frame


def section(report, heading):
    """The text from a heading to the next."""
    return unescape(re.sub(r"<[^>]*>", " ", re.search(rf"<h2>{heading}(.*?)(<h2>|$)", report, re.DOTALL)[1]))


def command(report):
    return unescape(re.search("<pre>(.*)</pre>", report)[1])


def test_the_report_is_one_file_that_shows_users_text_as_text(er, register, tmp_path):
    table = pl.read_csv(register.table, infer_schema=False)
    table.rename({table.columns[1]: "<script>{{ 7 * 7 }}"}).write_csv(tmp_path / "t.csv")
    er("dedupe", tmp_path / "t.csv", "-o", tmp_path / "p", "--truth", register.truth, "--budget", 20)
    report = (tmp_path / "p/results/report.html").read_text()
    assert "&lt;script&gt;{{ 7 * 7 }}" in report
    assert "at 20 labels" in report
    assert not re.search(r"<script|src=|href=|https?:", report)


def test_a_big_table_has_few_rounds_measured():
    assert list(rounds_to_measure(3, 1000)) == [0, 1, 2]
    assert len(rounds_to_measure(500, 1000)) == MOST_POINTS
    assert list(rounds_to_measure(20, 10_000_000)) == [0]


def test_it_leads_with_the_verdict_and_a_command_and_says_where_it_came_from(er, register, tmp_path):
    er("dedupe", register.table, "-o", project := tmp_path / "my project")
    report = (project / "results/report.html").read_text()
    assert re.search("<h2>(.*?)</h2>", report)[1].startswith("Confidence is")
    assert shlex.split(command(report)) == ["er", "audit" if "is high" in report else "label", str(project)]
    assert re.search(rf"Made on<dd>\d{{4}}-\d\d-\d\d.*Project<dd>{project}.*Model<dd>similarity", report, re.DOTALL)

    # A truth in which half the duplicates are strangers shows the result to be poor, whatever its scores say.
    wrong = read_frame(register.truth).with_columns(entity=pl.format("{} {}", "entity", pl.row_index() % 2))
    wrong.write_csv(tmp_path / "truth.csv")
    er("dedupe", register.table, "-o", project, "--truth", tmp_path / "truth.csv", "--budget", 3)
    report = (project / "results/report.html").read_text()
    assert re.search(r'verdict low">\s*<h2>By the truth, precision is \d+% and recall is \d+%', report)
    assert ("3 simulated from the truth" in report, command(report).split()[1]) == (True, "label")


def test_the_largest_clusters_are_shown_with_their_ids_and_the_columns_that_count(register):
    table = read_frame(register.table)
    noise = {
        f"noise {n}": (pl.col("id").hash(n) % 3).replace_strict({0: "red", 1: "green", 2: "blue"}) for n in range(13)
    }
    result = er_core.dedupe(table.select(**noise).hstack(table))
    shown, sizes = section(result.report(), "The largest clusters"), result.clusters["cluster"].value_counts()
    found = [(int(cluster), int(size)) for cluster, size in re.findall(r"Cluster (\d+)\s+· (\d+) records", shown)]
    assert set(found) <= set(sizes.rows())
    assert [size for _, size in found] == sizes["count"].sort(descending=True)[:10].to_list()
    assert set(result.clusters.filter(cluster=found[-1][0])["id"]) & set(shown.split())
    assert ("forename" in shown, "noise" in shown) == (True, False)


@pytest.mark.parametrize(("written", "order"), [("%d/%m/%Y", "day first"), ("%m/%d/%Y", "month first")])
def test_a_column_has_examples_its_date_order_and_its_weights(register, written, order):
    entity = read_frame(register.truth).select("id", number=pl.col("entity").rank("dense"))
    table = read_frame(register.table).join(entity, on="id")
    seen = [(date(1990, 1, 1) + timedelta(37 * number)).strftime(written) for number in table["number"]]
    columns = section(er_core.dedupe(table.drop("number").with_columns(seen=pl.Series(seen))).report(), "Columns")
    *examples, differ, agree = re.search(
        rf"seen \({order}\)\s+(\S+)\s+(\S+)\s+date.*?−(\S+)\s+\+(\S+)", columns, re.DOTALL
    ).groups()
    assert set(examples) <= set(seen)
    assert min(float(differ), float(agree)) > 2


def test_it_claims_no_one_to_one_that_is_broken_and_no_precision_of_nothing(shops):
    result = er_core.link(shops.left, shops.right, cardinality="one-to-one")
    assert "resolved as one-to-one" in result.report()
    links = result.links[:11]
    report = result.merge(f"left:{links['left_id'][0]}", *(f"right:{each}" for each in links["right_id"])).report()
    assert "one-to-one" not in report
    assert re.search("a left record has up to (9|1[01]) links", report)

    tables = (read_frame(file).with_columns(side=pl.lit(file.stem)) for file in (shops.left, shops.right))
    report = er_core.link(*tables, truth=shops.truth, must_agree=["side"]).report()
    assert "<h1>0 links" in report
    assert not re.search("Precision<dd>|precision is|one-to-one", report)
