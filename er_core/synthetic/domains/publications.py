"""Publications: abbreviated authors and venues, a talk's later journal version, and columns that recur."""

import polars as pl

from er_core.synthetic.domain import Column, Domain, Facts, Variation, one_of, shifted, unknown
from er_core.synthetic.domains.geography import COUNTRIES, full_names
from er_core.synthetic.domains.titles import titles
from er_core.synthetic.draw import Draw
from er_core.synthetic.slips import CHOICE, CODE
from er_core.synthetic.words import english

PAPERS = """{adjective} {noun} for {other} {third}, On the {noun} of {adjective} {other}, {noun} and {other} in {third},
    A {adjective} Approach to {noun} {other}, {third}: {adjective} {noun} with {other},
    Towards {adjective} {noun} {other}, Effects of {noun} on {other} in {adjective} {third},
    How to {verb} {adjective} {noun}: Evidence from {other} {third}, {adjective} {noun} {other}: A Survey,
    An Analysis of {noun} {other} under {adjective} {third}"""
VENUES = """Journal of {adjective} {noun}, Proceedings of the International Conference on {noun} and {other},
    Transactions on {noun} {other}, Symposium on {adjective} {noun}, {adjective} {noun} Review, Annals of {noun}"""
COLUMNS = "Editorial, Preface, Book Reviews, Letter from the Chair, News and Notes, Introduction to the Special Issue"


def facts(draw: Draw) -> Facts:
    authors = pl.concat(full_names(draw.one(COUNTRIES), draw.sized(draw.n // 3 + 5)) for _ in range(3))
    year = 2024 - pl.Series(draw.ranks(draw.one((6, 30)), skew=0.3))
    page = draw.integers(1, 900)
    return {
        "title": titles(draw, PAPERS, 9000).zip_with(pl.Series(draw.chance(0.98)), draw.pick(COLUMNS)),
        "sequel": draw.sometimes(0.01, draw.pick("Part 1")),
        "authors": draw.several(authors.gather(draw.rng.permutation(len(authors))), 1, 5, ", ", skew=0.6),
        "venue": draw.pick(titles(draw.sized(draw.one((5, 30, 200))), VENUES, 1000)),
        "year": year,
        "volume": year - 1980,
        "page": page,
        "last_page": page + draw.integers(1, 24),
        "doi": "10." + draw.pick(draw.sized(8).codes("%###")) + draw.codes("/%######.%######, /@####-###"),
        "publisher": draw.pick(titles(draw.sized(8), "{noun} Press, {noun} and {other}")),
    }


def reworded(titles: pl.Series, draw: Draw) -> pl.Series:
    return titles.str.replace(r" \S+$", " ") + draw.pick(english("noun")).str.to_titlecase()


LATER = {"year": shifted(1, 3)}

PUBLICATIONS = Domain(
    "publications",
    facts,
    identity="title sequel authors venue year",
    columns=(
        Column("title paper article", "{title}: {sequel} | {title:lower} ({sequel}) | {title}, {sequel:roman}"),
        Column("authors author by", "{authors} | {authors:initials} | {authors:inverted} | {authors:etal}"),
        Column("year date published", "{year} | ({year})", CHOICE),
        Column("venue journal published_in", "{venue} | {venue:stems} | {venue:acronym} | {venue:short} {year}"),
        Column("pages pp", "{page}-{last_page} | pp. {page}--{last_page} | {page}", CODE),
        Column("volume vol", "{volume} | vol. {volume}", CHOICE),
        Column("doi identifier", "{doi} | doi:{doi:lower}", CODE),
        Column("publisher press", "{publisher} | {publisher:short}"),
    ),
    essential=2,
    relatives=(
        Variation(0.2, "title authors year", LATER),  # the journal version
        Variation(0.15, "title authors year", LATER | {"title": reworded}),
        Variation(0.1, "title authors venue year", {"sequel": one_of("Part 2, Erratum, A Reply, Part 3")}),
        Variation(0.35, "authors"),
        Variation(0.1, "title venue"),  # a column, with another editor
        Variation(0.1, "venue year volume publisher"),
    ),
    changes=(
        Variation(0.04, alters={"year": shifted(-1, 1)}),
        Variation(0.15, alters={"authors": lambda authors, draw: authors.str.replace(r"^([^,]+), (.+)", "$2, $1")}),
        Variation(0.1, alters={"authors": lambda authors, draw: authors.str.replace(r", [^,]*$", "")}),
        Variation(0.1, alters={"venue": unknown}),
    ),
)
