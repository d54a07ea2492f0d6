"""Fetch the benchmark sets that Mudgal et al. 2018 published for DeepMatcher."""

import logging
from collections.abc import Sequence
from functools import partial
from http.client import HTTPException
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import urlopen

from er_core.errors import UserError
from er_core.read import read_frame
from er_core.research.papers.data import load_benchmark
from er_core.runtime.files import replace_folder
from er_core.runtime.progress import track

log = logging.getLogger(__name__)

HOME = "https://pages.cs.wisc.edu/~anhai/data1/deepmatcher_data"
PUBLIC = {
    "abt_buy": "Textual/Abt-Buy",
    "amazon_google": "Structured/Amazon-Google",
    "beer": "Structured/Beer",
    "dblp_acm": "Structured/DBLP-ACM",
    "dblp_scholar": "Structured/DBLP-GoogleScholar",
    "dirty_dblp_acm": "Dirty/DBLP-ACM",
    "fodors_zagats": "Structured/Fodors-Zagats",
    "walmart_amazon": "Structured/Walmart-Amazon",
}
ELSEWHERE = {
    "cora": "Andrew McCallum's citations, from which labelled pairs must be drawn",
    "zomato_yelp": "the restaurants of the Magellan data repository",
    "febrl4": "Peter Christen's Febrl",
    "historical_50k": "the UK Ministry of Justice's splink_datasets",
    "transactions": "the UK Ministry of Justice's splink_datasets",
}
"""The sets that are not published in this layout, and where each comes from."""

TABLES = ("tableA.csv", "tableB.csv")
FILES = (*TABLES, "train.csv", "valid.csv", "test.csv")
LEAKING_COLUMN = {"fodors_zagats": "class"}


def download(folder: Path, names: Sequence[str], home: str = HOME) -> dict[str, str]:
    """Fetch each set that has no folder yet, whole or not at all. Returns those that failed, each with the cause."""
    if urlsplit(home).scheme not in ("http", "https"):
        raise UserError(f"{home} is not a web address. Give one that starts with https://.")
    if folder.is_file():
        raise UserError(f"{folder} is a file. Name a folder for the sets.")
    failed = {}
    for name in track([name for name in dict.fromkeys(names) if not (folder / name).exists()], "Sets"):
        log.info("Downloading %s", name)
        try:
            replace_folder(folder / name, partial(_fetch, name, f"{home.rstrip('/')}/{PUBLIC[name]}/exp_data"), folder)
        except (OSError, HTTPException) as error:
            failed[name] = str(error)
        except UserError:
            failed[name] = "what the server sent is not a benchmark set"
    return failed


def _fetch(name: str, address: str, folder: Path) -> None:
    for file in track(FILES, "Files"):
        with urlopen(f"{address}/{file}", timeout=60) as response:
            (folder / file).write_bytes(response.read())
    for file in TABLES if name in LEAKING_COLUMN else ():
        read_frame(folder / file).drop(LEAKING_COLUMN[name], strict=False).write_csv(folder / file)
    load_benchmark(folder)
