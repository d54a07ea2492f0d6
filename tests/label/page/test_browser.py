import json
import re
import signal

import polars as pl
import pytest

from er_core.synthetic import Dedupe, generate


def idle(page):
    page.wait_for_selector("body[aria-busy=false]")
    return page


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
        idle(page)


def pair(page):
    return tuple(page.locator("thead span").all_text_contents())


def scrolls(page, key):
    """Whether the key scrolls down. A browser animates that, so this waits until the page has come to rest."""
    before = page.evaluate("""() => {
      const start = scrollY;
      document.onscrollend = () => scrollY > start && document.body.classList.add("scrolled");
      document.body.classList.remove("scrolled");
      return start;
    }""")
    page.keyboard.press(key)
    page.wait_for_selector("body.scrolled")
    return page.evaluate("scrollY") > before


@pytest.fixture
def project(er, shops, tmp_path):
    er("link", shops.left, shops.right, "-o", tmp_path)
    return tmp_path


@pytest.fixture
def project_of(er, tmp_path):
    """Deduplicate a table of these columns."""

    def make(**columns):
        pl.DataFrame(columns).with_row_index("id").write_csv(tmp_path / "t.csv")
        er("dedupe", tmp_path / "t.csv", "-o", tmp_path / "p")
        return tmp_path / "p"

    return make


def test_keys_undo_a_reload_and_a_killed_server_lose_no_answer(project, visit, serve, on_disk):
    server = serve("label", project)
    page, given = visit(server.url), []
    for key in "ynunnynynnyy":
        given.append((*pair(page), {"y": "1", "n": "0", "u": None}[key]))
        press(page, key)
    page.get_by_text("answers changed").wait_for()

    page.reload()
    press(idle(page), "z")
    assert pair(page) == given.pop()[:2]
    given.append((*pair(page), "0"))
    press(page, "n")

    press(page, "e")
    assert page.locator("#earlier li").count() == 12
    press(page, "ArrowDown")
    key = "y" if "Unsure" in page.inner_text("h1") else "u"
    given.append((*pair(page), {"y": "1", "u": None}[key]))
    press(page, key, "e")

    server.process.kill()
    server.process.wait()
    waiting = pair(page)
    press(page, "y")
    assert "did not go through" in page.inner_text("#error")
    assert pair(page) == waiting
    assert on_disk(project).select("left_id", "right_id", "label").rows() == given


def test_two_people_see_text_as_text_and_the_last_to_finish_updates_the_results(er, tmp_path, visit, serve, on_disk):
    markup = "<img src=x onerror=alert(1)><b>"
    rows = [f"<i>{n},{markup} 王小明 Müller {n},طريق الملك {n}" for n in range(6)]
    (tmp_path / "t.csv").write_text("\n".join(["id,<u>name,street", *rows]), encoding="utf-8")
    er("dedupe", tmp_path / "t.csv", "-o", project := tmp_path / "p")
    server = serve("label", project)
    one, other = visit(server.url), visit(server.url)
    assert markup in one.inner_text("#card")
    assert one.locator("main img, main b, main i, main u").count() == 0
    assert set(one.locator("mark").all_text_contents()) == {id[-1] for id in pair(one)}

    asked = [pair(one), pair(other)]
    press(one, "n")
    press(other, "n", "n", "z")
    assert on_disk(project).select("left_id", "right_id").rows() == asked
    assert asked[0] != asked[1]

    one.click("#finish")
    assert "Someone else" in idle(one).inner_text("#note")
    other.click("#finish")
    for page in (one, other):
        page.get_by_text("The results are up to date").wait_for()
        assert "with 2 labels" in page.inner_text("#conclusion")
    assert server.process.wait() == 0
    assert json.loads((project / "results/metrics.json").read_text())["labels"] == 2


def test_a_double_click_answers_once_and_space_and_page_down_scroll(project_of, visit, host, on_disk):
    project = project_of(
        **{f"column {c}": [f"Ann Lee {c} {'xyz'[c * n % 3]} {n}" for n in range(6)] for c in range(40)}
    )
    page = visit(host(project).url)
    assert scrolls(page, "PageDown")

    page.dblclick("#no")
    # That second click may come before the next pair does. This one comes after it.
    idle(page).dispatch_event("#no", "click", {"detail": 2})
    idle(page)
    assert page.evaluate("scrollY") == 0
    assert scrolls(page, "Space")
    assert len(on_disk(project)) == 1

    page.focus("#no")
    press(page, "Space")
    assert len(on_disk(project)) == 2


def test_signs_points_the_order_of_numbers_and_late_differences_are_shown(project_of, visit, host):
    terms = "The tenant shall keep the flat clean. " * 70
    project = project_of(
        name=["Ann Lee", "Ann Lee"],
        dose=["2.5 mg", "25 mg"],
        level=["level −252", "level 252"],
        blood=["A+", "A−"],
        due=["03/04", "04/03"],
        lease=[f"{terms}The rent is {rent}. {terms}".strip() for rent in (900, 700)],
    )
    page = visit(host(project).url)
    marks = [set(row.locator("mark").all_text_contents()) for row in page.locator("tbody tr").all()]
    assert marks == [set(), {"2.5", "25"}, {"−252", "252"}, {"+", "−"}, {"03/04", "04/03"}, {"900", "700"}]
    assert page.locator("tr.agree").count() == 1

    lease = page.locator("tbody td").last
    assert (lease.inner_text().count("equal characters"), len(lease.inner_text()) < 400) == (2, True)
    for _ in range(2):
        lease.locator("button").first.click()
    assert lease.inner_text().count(terms.strip()) == 2


def test_a_browser_that_was_closed_does_not_hold_up_the_results(project, visit, serve):
    server = serve("label", project, patient=False)
    one, other = visit(server.url), visit(server.url)
    press(other, "n")
    other.context.close()
    one.click("#finish")
    one.get_by_text("The results are up to date").wait_for()
    assert server.process.wait() == 0
    assert json.loads((project / "results/metrics.json").read_text())["labels"] == 1


def test_undoing_a_correction_shows_the_pair_and_the_answer_that_it_gets_back(project, visit, host, on_disk):
    page = visit(host(project).url)
    press(page, "y", "y", "y", "e", "ArrowDown")
    corrected = pair(page)
    press(page, "n", "e", "z")
    assert (pair(page), page.inner_text("h1")) == (corrected, "You answered: Same")
    assert on_disk(project)["label"].to_list() == ["1"] * 3


def test_an_answer_from_another_tab_is_not_overridden_unseen(project, visit, host, on_disk):
    url = host(project).url
    one = visit(url)
    other, both = visit(url, beside=one), pair(one)
    press(other, "y")
    press(one, "n")
    assert "has been answered “Same”" in one.inner_text("#error")
    assert (pair(one), on_disk(project)["label"].to_list()) == (both, ["1"])
    press(one, "n")
    assert on_disk(project)["label"].to_list() == ["1", "0"]
    assert pair(one) != both


LOSE_A_REPLY = """() => {
  const real = fetch;
  window.fetch = async (action, options) => {
    const response = await real(action, options);
    if (action !== "answer") return response;
    window.fetch = real;
    throw new TypeError("lost");
  };
}"""


def test_answering_again_after_a_lost_reply_stores_one_row(project, visit, host, on_disk):
    page = visit(host(project).url)
    asked = pair(page)
    page.evaluate(LOSE_A_REPLY)
    press(page, "y")
    assert ("did not reply" in page.inner_text("#error"), pair(page)) == (True, asked)
    press(page, "y")
    assert ("already" in page.inner_text("#error"), len(on_disk(project))) == (True, 1)
    press(page, "z")
    assert (pair(page), len(on_disk(project))) == (asked, 0)


def test_the_page_says_when_the_update_fails(project, visit, serve, on_disk):
    server = serve("label", project)
    page = visit(server.url)
    press(page, "y")
    (project / "params.yaml").write_text((project / "params.yaml").read_text() + "colour: red\n")
    page.click("#finish")
    page.get_by_text("The results were not updated").wait_for()
    assert "colour" in page.inner_text("#error")
    assert (server.process.wait(), len(on_disk(project))) == (2, 1)


def test_the_result_is_shown_when_nothing_is_left_to_ask(project_of, visit, serve):
    server = serve("label", project_of(name=["Ann Lee", "Anne Lee", "Ann Leigh"], town=["York"] * 3))
    page = visit(server.url)
    while page.is_visible("#card"):
        press(page, "y")
    assert "3 records in 1 cluster" in page.inner_text("#conclusion")
    press(page, "z")
    assert page.is_visible("#card")
    press(page, "y")

    server.process.send_signal(signal.SIGINT)
    page.get_by_text("The results are up to date").wait_for()
    out = server.process.stdout.read()
    assert ("3 records in 1 cluster" in out, "er label" in out) == (True, False)


def test_every_earlier_answer_can_be_found_and_a_narrow_window_shows_all(er, project_of, visit, host, tmp_path):
    names = [f"Ann{n} Lee" for n in range(700)]
    project = project_of(name=names, notes=[f"{'long_' * 60} Zoë{n}x" for n in range(700)])
    labels = pl.DataFrame({"left_id": range(0, 700, 2), "right_id": range(1, 700, 2), "label": "no"})
    labels.write_csv(tmp_path / "labels.csv")
    er("label", project, "--import", tmp_path / "labels.csv")
    page = visit(host(project).url)
    page.set_viewport_size({"width": 320, "height": 568})
    outside = """all => all.filter(each => each.checkVisibility()).filter(each => {
      const box = each.getBoundingClientRect();
      return box.left < 0 || box.right > innerWidth || (each.matches("button") && each.scrollWidth > each.clientWidth);
    }).map(each => each.outerHTML)"""
    assert page.locator("body *").evaluate_all(outside) == []
    assert page.inner_text("#count") == "350 answered"

    press(page, "e")
    assert page.locator("body *").evaluate_all(outside) == []
    page.get_by_text("Show more").click()
    assert idle(page).locator("#earlier li").count() == 350
    press(page, "/")
    page.keyboard.type("ann699 ZOE698x")
    assert (idle(page).locator("#earlier li").count(), set(pair(page))) == (1, {"698", "699"})
    press(page, "Enter", "y")
    assert page.inner_text("h1") == "You answered: Same"


def test_a_resumed_audit_shows_its_earlier_answers_and_ends_in_plain_words(er, project, shops, visit, serve, tmp_path):
    truth = set(pl.read_csv(shops.truth, infer_schema=False).rows())
    er("audit", project, "--export", file := tmp_path / "audit.csv", "--count", 40)
    sheet = pl.read_csv(file, infer_schema=False)
    answers = ["unsure", *("yes" if ids in truth else "no" for ids in sheet[1:37, :2].rows())]
    sheet[:37].with_columns(label=pl.Series(answers)).write_csv(file)
    er("audit", project, "--import", file)

    server = serve("audit", project)
    page = visit(server.url)
    press(page, "e")
    assert (page.locator("#earlier li").count(), page.inner_text("#count")) == (37, "3 to go")
    press(page, "e")
    for ids in sheet[37:, :2].rows():
        assert pair(page) == ids
        press(page, "y" if ids in truth else "n")
    figures = page.locator("#conclusion > div").all_inner_texts()
    page.click("#finish")
    page.get_by_text("The results are up to date").wait_for()
    assert page.locator("#conclusion > div").all_inner_texts() == figures

    metrics = json.loads((project / "results/metrics.json").read_text())
    for text, claim, name in zip(
        figures, ("links are right", "true links were found"), ("precision", "recall"), strict=True
    ):
        shown = re.fullmatch(rf"About (\d+) in 100 {claim} \(very likely (\d+) to (\d+)\)\.", text.strip()).groups()
        exact = [100 * metrics[f"audit_{name}{end}"] for end in ("", "_low", "_high")]
        assert list(map(int, shown)) == pytest.approx(exact, abs=1)


def records(page):
    return page.locator("#entity bdi").all_text_contents()


def search(page, words):
    press(page, "/")
    page.keyboard.type(words)
    press(idle(page), "Enter")


def test_the_keyboard_is_enough_to_search_split_merge_and_undo(er, register, tmp_path, visit, serve):
    er("dedupe", register.table, "-o", tmp_path)

    def clusters():
        found = pl.read_csv(tmp_path / "results/clusters.csv", infer_schema=False).group_by("cluster").agg("id")
        return {frozenset(ids) for ids in found["id"].to_list()}

    before, server = clusters(), serve("show", tmp_path)
    page = visit(server.url)
    first = records(page)
    assert (frozenset(first) in before, len(first)) == (True, max(map(len, before)))
    assert page.locator("#entity mark").count() > 0
    assert page.is_hidden("#to-questions")

    press(page, "j", "j", "Space", "s")
    assert "Saved decision 1, a split" in page.inner_text("#changed")
    assert set(records(page)) == set(first) - {first[1]}

    alone = min(name for each in before for name in each if len(each) == 1)
    press(page, "m")
    page.keyboard.type(alone)
    press(idle(page), "Enter")
    assert (page.inner_text("h1"), records(page)[-1]) == ("Are these one entity?", alone)
    press(page, "m")
    merged = frozenset(records(page))
    assert merged == {*first, alone} - {first[1]}

    press(page, "j", "Space", "s", "z")
    assert ("Undid decision 3" in page.inner_text("#changed"), set(records(page))) == (True, merged)
    press(page, "5")
    assert page.locator("#entity-list li").count() == 2
    page.click("#finish")
    page.get_by_text("The results are up to date").wait_for()
    assert server.process.wait() == 0
    assert clusters() - before == {merged, frozenset(first[1:2])}


def test_the_lists_of_entities_shrink_as_they_are_worked_through(er, tmp_path, visit, host, on_disk):
    [table] = generate("people", 600, damage=0.9, shape="short", regime=Dedupe(0.5)).tables
    markup = pl.lit("<img src=x onerror=alert(1)>")
    table.values.with_columns(id="<i>" + table.ids, note=markup).write_csv(tmp_path / "t.csv")
    er("dedupe", tmp_path / "t.csv", "-o", project := tmp_path / "p")
    found = pl.read_csv(project / "results/clusters.csv").filter(pl.len().over("cluster") > 1).sort("confidence")
    er("split", project, split := found["id"][-1])
    page = visit(host(project).url)
    press(page, "v", "4")
    assert "split from entity" in page.inner_text("#entity-list")
    assert page.locator("main img, main i").count() == 0

    press(page, "2")
    assert found["id"][0] in (doubtful := records(page))
    press(page, "c", "ArrowDown")
    assert set(records(page)).isdisjoint(doubtful)
    assert page.locator("#entity-list li").first.get_attribute("aria-current") == "true"

    press(page, "3")
    missed = records(page)
    assert page.locator("#entity tbody").count() == 2
    press(page, "c", "3")
    assert records(page) != missed
    assert on_disk(project)["decision"].unique().sort().to_list() == ["1", "2", "3"]

    search(page, split)
    assert records(page) == [split]
    search(page, "no such words")
    assert (page.inner_text("h1"), page.is_disabled("#merge")) == ("No record has those words", True)
    press(page, "1")
    page.set_viewport_size({"width": 320, "height": 568})
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    press(page, "v", "y")
    assert page.inner_text("#count") == "1 answered"
