import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import polars as pl
import pytest

from er_core.read.tasks import load_task
from er_core.research.papers.download import PUBLIC


@pytest.fixture
def mirror(tmp_path, write_set):
    """The address of a server on loopback that has three of the sets, and where it keeps one."""

    def place(name):
        return tmp_path / "served" / PUBLIC[name] / "exp_data"

    for name in ("dblp_acm", "fodors_zagats", "beer"):
        write_set(place(name))
    for file in place("fodors_zagats").glob("table?.csv"):
        pl.read_csv(file, infer_schema=False).with_columns(pl.col("id").alias("class")).write_csv(file)
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path / "served")
    ) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield f"http://127.0.0.1:{server.server_port}/", place
        server.shutdown()


def test_it_fetches_the_public_sets_and_names_those_that_are_not(er, mirror, tmp_path):
    address, place = mirror
    printed = er("download", tmp_path / "data", "--mirror", address, "--sets", "dblp_acm", "fodors_zagats")
    assert (tmp_path / "data/dblp_acm/train.csv").read_bytes() == (place("dblp_acm") / "train.csv").read_bytes()
    assert "class" not in load_task(tmp_path / "data/fodors_zagats").tables[1].values.columns
    assert "Not published in this layout: cora" in printed.out


def test_a_set_that_fails_leaves_nothing_and_a_second_try_fetches_only_that(er, mirror, tmp_path, write_set):
    address, place = mirror
    command = "download", tmp_path / "data", "--mirror", address, "--sets", "abt_buy", "beer", "dblp_acm"
    (place("beer") / "test.csv").write_text("<html>Sign in to use this network</html>")
    printed = er(*command, status=1)
    assert "Could not download abt_buy: HTTP Error 404" in printed.out
    assert "Could not download beer: what the server sent" in printed.out
    assert [path.name for path in (tmp_path / "data").iterdir()] == ["dblp_acm"]

    write_set(place("abt_buy"))
    write_set(place("beer"))
    assert "Downloading dblp_acm" not in er(*command).err


def test_a_mirror_must_be_a_web_address(er, tmp_path):
    assert "not a web address" in er("download", tmp_path, "--mirror", tmp_path, status=2).err
