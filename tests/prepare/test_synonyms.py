import random

import polars as pl
import pytest

import er_core
from er_core.prepare import prepare
from er_core.read import read_table
from er_core.read.synonym_files import read_synonyms

FIRMS = {
    "International Business Machines": "Big Blue",
    "Minnesota Mining and Manufacturing": "Post-it Maker",
    "Hennes Mauritz": "Swedish Fashion",
    "Volkswagen Group": "Wolfsburg Cars",
    "Alphabet Holdings": "Google",
    "Meta Platforms": "Facebook",
}
GROUPS = [list(pair) for pair in FIRMS.items()]
LEFT, RIGHT = (pl.DataFrame({"id": range(len(FIRMS)), "name": list(names)}) for names in (FIRMS, FIRMS.values()))
TRUE = [(str(n), str(n)) for n in range(len(FIRMS))]


def read(values, *groups):
    table = read_table(pl.DataFrame({"id": range(len(values)), "x": values}))
    records = prepare([table], synonyms=read_synonyms(groups))
    return records.text["x"].gather(records.rows.sort(pl.col("id").cast(int))["record"]).to_list()


def test_whole_words_and_phrases_are_read_as_the_longest_of_their_group():
    groups = ["NY", "New York"], ["nyc", "New York City"], ["St.", "street"]
    found = read(["NY, ny", "Tony's St", "NYC", "new-york CITY st", "Stone"], *groups)
    assert found == ["new york new york", "tonys street", "new york city", "new york city street", "stone"]


def test_groups_that_share_a_term_are_one():
    assert read(["UK", "GB", "Britain"], ["UK", "Britain"], ["GB", "uk"]) == ["britain"] * 3


def test_a_synonym_of_a_mark_is_dropped_as_the_mark_is():
    assert read(["Bau & Holz", "Bau und Holz", "und"], ["&", "und"])[1:] == [read(["Bau & Holz"])[0], "und"]


@pytest.mark.parametrize("seed", range(5))
def test_writing_any_term_for_another_of_its_group_changes_nothing(seed):
    draw = random.Random(seed)
    groups = [[" ".join(f"w{g}t{t}p{p}" for p in range(draw.randint(1, 3))) for t in range(3)] for g in range(6)]
    meanings = [draw.choices([*groups, ["plain"]], k=4) for _ in range(30)]
    one, other = ([" ".join(map(draw.choice, meaning)) for meaning in meanings] for _ in range(2))
    assert one != other and read(one, *groups) == read(other, *draw.sample(groups, len(groups)))


def test_they_count_in_alignment_and_in_rules():
    left = pl.DataFrame({"name": ["Ann Lee", "Bo Li"], "country": ["UK", "US"]})
    right = pl.DataFrame({"name": ["Ann Lee", "Bo Li"], "land": ["Britain", "America"]})
    groups = [["UK", "Britain"], ["US", "America"]]
    assert len(er_core.link(left, right, synonyms=groups, must_agree=["country"]).links) == 2
    ignored = {"ignore": ["country", "land"], "must_agree": ["country=land"]}
    assert [len(er_core.link(left, right, synonyms=given, **ignored).links) for given in (groups, None)] == [2, 0]


def test_a_saved_model_keeps_them(tmp_path, caplog):
    assert er_core.link(LEFT, RIGHT).links.is_empty()
    er_core.link(LEFT, RIGHT, synonyms=GROUPS).save_model(tmp_path)
    assert er_core.link(LEFT, RIGHT, model=tmp_path).links.drop("probability").rows() == TRUE
    assert len(er_core.link(LEFT, RIGHT, model=tmp_path, synonyms=GROUPS[:1]).links) == len(TRUE)
    assert "made with other synonyms" in caplog.text


def test_a_project_takes_up_a_change_to_the_file(er, tmp_path):
    def links(groups, *options):
        (tmp_path / "words.csv").write_text("".join(",".join(group) + "\n" for group in groups))
        er("link", tmp_path / "a.csv", tmp_path / "b.csv", "-o", tmp_path / "p", *options)
        return pl.read_csv(tmp_path / "p/results/links.csv", infer_schema=False).drop("probability").rows()

    LEFT.write_csv(tmp_path / "a.csv")
    RIGHT.write_csv(tmp_path / "b.csv")
    assert links(GROUPS[:4], "--synonyms", tmp_path / "words.csv") == TRUE[:4]
    assert links(GROUPS) == TRUE
    assert "- data/synonyms" in (tmp_path / "p/dvc.yaml").read_text()
    (tmp_path / "words.csv").unlink()
    assert "Big Blue" in er("explain", tmp_path / "p", 0, 0).out
