import io

import polars as pl
import pytest


@pytest.fixture
def project(er, shops, tmp_path):
    er("link", shops.left, shops.right, "-o", tmp_path)
    return tmp_path


def stored(project, folder="data"):
    return pl.read_csv(project / folder / "labels.csv", infer_schema=False)


def test_each_answer_is_on_disk_before_the_next_question(er, project, monkeypatch):
    replies, seen = iter(["y", "what?", "No", "u", "z", "z", "y", "q"]), []

    def reply(_):
        seen.append(stored(project)["label"].to_list())
        return next(replies)

    monkeypatch.setattr("builtins.input", reply)
    er("label", project, "--terminal")
    assert seen == [[], ["1"], ["1"], ["1", "0"], ["1", "0", None], ["1", "0"], ["1"], ["1", "1"]]
    assert stored(project).null_count().sum_horizontal().item() == 0
    assert stored(project, "results")["origin"].to_list() == ["asked", "asked"]
    links = pl.read_csv(project / "results/links.csv", infer_schema=False)
    assert len(links.join(stored(project), on=["left_id", "right_id"])) == 2


def test_undo_asks_the_same_question_again(er, project, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("z\ny\nz\n"))
    out = er("label", project, "--terminal").out
    first, _, second, again = (part.partition("The same?")[0] for part in out.split("Question ")[1:])
    assert "nothing to undo" in out
    assert again == first != second
    assert stored(project).is_empty()


def test_later_sittings_ask_new_questions_in_new_rounds(er, project, monkeypatch):
    for _ in range(2):
        monkeypatch.setattr("sys.stdin", io.StringIO("n\n" * 12))
        er("label", project, "--terminal")
    assert stored(project).n_unique(["left_id", "right_id"]) == 24
    assert stored(project)["round"].unique_counts().to_list() == [10, 2, 10, 2]


def test_a_small_table_ends_politely_and_its_text_stays_text(er, tmp_path, monkeypatch):
    (tmp_path / "t.csv").write_text("name,town\nAnn Lee \x1b[2J,York\nAnne Lee,York\nAnn Leigh,York\n")
    er("dedupe", tmp_path / "t.csv", "-o", tmp_path / "p")
    monkeypatch.setattr("sys.stdin", io.StringIO("y\n" * 9))
    out = er("label", tmp_path / "p", "--terminal").out
    assert "nothing left to ask" in out
    assert "3 records in 1 cluster" in out
    assert "er label" not in out
    assert "[2J" in out
    assert "\x1b" not in out


def test_a_setting_that_the_snapshots_lack_is_named(er, project, monkeypatch):
    params = project / "params.yaml"
    params.write_text(params.read_text().replace("truth: null", "truth: matches.csv"))
    (project / "data/labels.csv").write_text("left_id,right_id,label\n")
    monkeypatch.setattr("sys.stdin", io.StringIO())
    assert "er refresh" in er("label", project, "--terminal", status=2).err


def test_an_earlier_answer_can_be_changed_at_the_prompt(er, project, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("y\ne\nn\n"))
    assert "You answered yes" in er("label", project, "--terminal").out
    assert stored(project)["label"].to_list() == ["1", "0"]
    assert stored(project, "results")["label"].to_list() == ["0"]


def test_undoing_a_correction_shows_the_pair_and_the_answer_that_it_gets_back(er, project, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("y\ne\nn\nz\nk\n"))
    out = er("label", project, "--terminal").out
    card = out.partition("Question 1\n")[2].partition("The same?")[0]
    assert f"is yes again.\n{card}" in out
    assert stored(project)["label"].to_list() == ["1"]


def test_the_prompt_warns_of_an_answer_that_someone_gave_meanwhile(er, project, monkeypatch):
    er("label", project, "--export", file := project / "q.csv", "--count", 10)
    left, right = pl.read_csv(file, infer_schema=False).row(0)[:2]
    replies = iter(["y", "n", "q"])

    def reply(_):
        if stored(project).is_empty():
            (project / "data/labels.csv").write_text(f"left_id,right_id,label\n{left},{right},0\n")
        return next(replies)

    monkeypatch.setattr("builtins.input", reply)
    assert "Someone has answered no" in er("label", project, "--terminal").out
    assert stored(project)["label"].to_list() == ["0"]


def test_a_sheet_starts_as_the_prompt_does_and_is_never_overwritten_once_filled(er, project, monkeypatch):
    er("label", project, "--export", file := project / "q.csv", "--count", 10)
    sheet = pl.read_csv(file, infer_schema=False)
    assert sheet.columns[:3] == ["left_id", "right_id", "label"]
    monkeypatch.setattr("sys.stdin", io.StringIO("u\n" * 10))
    er("label", project, "--terminal")
    assert stored(project)[:1, :2].equals(sheet[:1, :2])  # the prompt then chooses anew after each answer
    assert sheet.n_unique(["left_id", "right_id"]) == 10

    sheet.with_columns(label=pl.lit("no")).write_csv(file)
    assert "Import it" in er("label", project, "--export", file, status=2).err
    er("label", project, "--import", file)
    er("label", project, "--export", file)
    assert len(pl.read_csv(file, infer_schema=False).join(sheet, on=["left_id", "right_id"], how="anti")) == 50


IDS = ["007", "7", "1e5", "12345678901234567890", "=1+1", "3-4"]
AS_SAVED = {"007": "7", "1e5": "1,00E+05", "12345678901234567890": "1,23457E+19", "3-4": "03. Apr"}


@pytest.fixture
def awkward(er, tmp_path):
    names = [f"=HYPERLINK(1) Zoë Smith {n}" for n in range(len(IDS))]
    pl.DataFrame({"id": IDS, "@name": names}).write_csv(tmp_path / "t.csv")
    er("dedupe", tmp_path / "t.csv", "-o", tmp_path / "p")
    er("label", tmp_path / "p", "--export", tmp_path / "q.csv")
    return pl.read_csv(tmp_path / "q.csv", infer_schema=False)


def test_a_colleague_answers_in_a_spreadsheet_that_rewrites_the_ids(er, awkward, tmp_path):
    assert not any(cell.startswith(("=", "@")) for row in (awkward.columns, *awkward.rows()) for cell in row if cell)
    replies = ["Yes", "?", None, *["no "] * (len(awkward) - 3)]
    saved = awkward.with_columns(pl.col("left_id", "right_id").replace(AS_SAVED), label=pl.Series(replies))
    saved.write_csv(tmp_path / "q.csv", separator=";", include_bom=True, line_terminator="\r\n")
    for _ in range(2):
        er("label", tmp_path / "p", "--import", tmp_path / "q.csv")
    labels = stored(tmp_path / "p")
    assert labels["label"].to_list() == ["1", None, *["0"] * (len(awkward) - 3)]
    asked = awkward.select(pl.col("left_id", "right_id").str.strip_prefix("'")).rows()
    assert labels[:, :2].rows() == asked[:2] + asked[3:]
    assert {*labels["left_id"], *labels["right_id"]} == set(IDS)
    assert len(stored(tmp_path / "p", "results")) == len(labels)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"left_id": "someone"}, "the left_id was"),
        ({"left_id": "someone", "exact_ids": None}, "no record with the left_id 'someone'"),
        ({"exact_ids": "[1]"}, "exact_ids was changed"),
        ({"label": "perhaps"}, "is not a label"),
    ],
)
def test_a_sheet_that_is_wrong_adds_nothing(er, awkward, tmp_path, change, message):
    cells = {name: pl.lit(value, pl.String) for name, value in ({"label": "no"} | change).items()}
    awkward.with_columns(**cells).write_csv(tmp_path / "q.csv")
    assert message in er("label", tmp_path / "p", "--import", tmp_path / "q.csv", status=2).err
    assert stored(tmp_path / "p").is_empty()


def test_a_precision_leaves_a_band_that_can_be_answered(er, shops, project, monkeypatch):
    def links():
        return set(pl.read_csv(project / "results/links.csv", infer_schema=False).rows())

    plain = links()
    assert "--precision" in er("label", project, "--review", "--terminal", status=2).err
    er("link", shops.left, shops.right, "-o", project, "--precision", 0.995)
    band = pl.read_csv(project / "results/review.csv", infer_schema=False)
    assert links() < plain
    assert {link[:2] for link in plain - links()} <= set(band[:, :2].rows())

    band[:1].with_columns(label=1).write_csv(project / "results/review.csv")
    assert "had been written in" in er("link", shops.left, shops.right, "-o", project).err
    er("label", project, "--import", *project.glob("data/questions-reviewed-*.csv"))
    assert band.row(0)[:2] in {link[:2] for link in links()}
    left = pl.read_csv(project / "results/review.csv", infer_schema=False)
    monkeypatch.setattr("sys.stdin", io.StringIO("n\n" * len(left)))
    assert "nothing left to ask" in er("label", project, "--review", "--terminal").out
    assert stored(project)[1:, :2].equals(left[:, :2])
