"""The commands and code that the docs show work as they are written, and their links lead somewhere."""

import io
import re
import shlex
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from er_core.cli import COMMANDS, main
from er_core.read import read_frame
from er_core.synthetic import write_sample

ROOT = Path(__file__).parents[1]
PAGES = sorted(page.relative_to(ROOT).as_posix() for page in (*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")))
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
# These need servers or the benchmark sets, and have tests of their own.
ONLY_PARSED = {"run", "serve", "ui", "diff", "bench"}


def text(page):
    return (ROOT / page).read_text(encoding="utf-8")


def prose(page):
    return BLOCK.sub("", text(page))


def commands(block):
    """The arguments of each `er` command in a console block."""
    lines = re.findall(r"^\$ (.*)", block.replace("\\\n", ""), re.MULTILINE)
    parts = [shlex.split(part, comments=True) for line in lines for part in line.split(" && ")]
    return [words[words.index("er") + 1 :] for words in parts if "er" in words]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    write_sample(folder := tmp_path_factory.mktemp("docs") / "demo")
    return folder


@pytest.fixture
def follow(er, tmp_path, monkeypatch):
    """Do what a page shows, in an empty folder, and return its Python names. Questions are answered at the prompt."""
    monkeypatch.chdir(tmp_path)

    def run(page):
        names = {}
        for language, block in BLOCK.findall(text(page)):
            if language == "python":
                monkeypatch.setattr("sys.stdin", io.StringIO("y\nn\n" * 100))
                exec(compile(block, page, "exec"), names)
            for arguments in commands(block) if language == "console" else []:
                monkeypatch.setattr("sys.stdin", io.StringIO("y\nn\n"))
                asks = arguments[0] in ("label", "audit") and not {"--export", "--import"} & set(arguments)
                opens_a_page = arguments[0] == "show" and len(arguments) == 2
                if not opens_a_page and arguments[0] not in ONLY_PARSED:
                    er(*arguments, *["--terminal"] * asks)
        named = {Path(name) for name in re.findall(r"\w+/(?:results|data)/[\w/]*(?:\.\w+)?", text(page))}
        assert not [path for path in named if not path.exists()]
        return names

    return run


def origins(project):
    return read_frame(Path(project, "results/labels.csv"))["origin"].to_list()


def test_the_readme(follow, demo, tmp_path):
    for name in ("shop.csv", "customers.csv", "new.csv", "crm.csv", "billing.csv", "web.csv"):
        shutil.copy(demo / "tableA.csv", tmp_path / name)
    read_frame(demo / "tableB.csv").write_excel(tmp_path / "supplier.xlsx")
    assert len(follow("README.md")["links"])
    assert origins("catalogue") == ["asked"] * 2


def test_the_first_project(follow):
    follow("docs/first-project.md")
    assert sorted(origins("customers")) == ["asked"] * 2 + ["audit"] * 2
    assert origins("trial") == ["simulated"] * 100
    assert len(read_frame(Path("next-month/results/links.csv")))


def test_labelling(follow, er, demo):
    shutil.copytree(demo, "demo")
    er("link", "demo/tableA.csv", "demo/tableB.csv", "-o", "customers")
    follow("docs/labelling.md")
    assert set(origins("customers")) == {"asked", "audit"}
    assert len(read_frame(Path("questions.xlsx"))) == 50


def test_entities(follow, er, demo):
    shutil.copytree(demo, "demo")
    er("dedupe", "demo/tableA.csv", "-o", "customers")
    names = follow("docs/entities.md")
    assert {"1", "2", "3"} <= {record.id for record in names["entity"].records}
    assert [(each.number, each.by) for each in names["project"].decisions] == [(1, "Ann")]


def test_outputs(follow):
    follow("docs/outputs.md")
    assert Path("warehouse.db").stat().st_size


def test_lookup(follow, demo):
    shutil.copytree(demo, "demo")
    shutil.copy(demo / "tableB.csv", "new.csv")
    names = follow("docs/lookup.md")
    assert names["matches"] and read_frame(Path("found.csv"))["entity"].count()


def test_several_tables(follow):
    follow("docs/several-tables.md")
    with closing(sqlite3.connect("warehouse.db")) as database:
        tables = database.execute('select distinct "table" from er_entities').fetchall()
    assert sorted(tables) == [("billing",), ("crm",), ("web",)]


def test_python(follow, demo):
    shutil.copytree(demo, "demo")
    names = follow("docs/python.md")
    assert len(names["trained"].labels) == 100
    assert names["result"].estimate


def test_every_command_in_a_block_is_one_that_the_parser_accepts(monkeypatch):
    parsed = []
    for name in COMMANDS:
        monkeypatch.setattr(f"er_core.cli.{name}.run", parsed.append)
    blocks = [block for page in PAGES for language, block in BLOCK.findall(text(page)) if language == "console"]
    shown = [arguments for block in blocks for arguments in commands(block)]
    for arguments in shown:
        main(arguments)
    assert len(parsed) == len(shown) > 0


def test_every_command_and_option_in_the_text_exists(capsys):
    options = {}
    for name in COMMANDS:
        with pytest.raises(SystemExit):
            main([name, "--help"])
        options[name] = set(re.findall(r"--[\w-]+", capsys.readouterr().out))
    for page in PAGES:
        for span in re.findall(r"`([^`]+)`", prose(page)):
            words, named = span.split(), set(re.findall(r"--[\w-]+", span))
            if words[0] == "er" and words[1:] not in ([], ["--help"]):
                assert words[1] in COMMANDS and named <= options[words[1]], f"{page}: {span}"
            elif words[0].startswith("--"):
                assert named <= set().union(*options.values()), f"{page}: {span}"


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_to_a_file_and_a_heading(page):
    broken = []
    for link in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", prose(page)):
        name, _, anchor = link.partition("#")
        file = (ROOT / page).parent / name if name else ROOT / page
        if not file.exists() or (anchor and anchor not in anchors(file)):
            broken.append(link)
    assert broken == []
