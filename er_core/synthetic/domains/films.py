"""Films: sequels, remakes, and one director's other work."""

import polars as pl

from er_core.synthetic.domain import Column, Domain, Facts, Variation, one_of, scaled, shifted, unknown
from er_core.synthetic.domains.geography import COUNTRIES, full_names
from er_core.synthetic.domains.titles import titles
from er_core.synthetic.draw import Draw
from er_core.synthetic.slips import CHOICE, NAME
from er_core.synthetic.words import prose

GENRES = "Drama, Comedy, Thriller, Action, Romance, Horror, Documentary, Crime, Adventure, Animation, Western"
EDITIONS = "DVD, Blu-ray, Director's Cut, Special Edition, Widescreen, Restored"


def facts(draw: Draw) -> Facts:
    people = full_names(draw.one(COUNTRIES), draw.sized(draw.n + 10))
    return {
        "title": titles(draw),
        "part": draw.sometimes(0.03, draw.pick("2, 3")),
        "subtitle": draw.sometimes(0.12, titles(draw)),
        "year": 2024 - pl.Series(draw.ranks(90, skew=0.5)),
        "director": draw.pick(people.tail(draw.n // 3 + 1), skew=0.5),
        "cast": draw.several(people, 2, 5, ", ", skew=0.6),
        "minutes": draw.amounts(102, 0.18).cast(pl.Int64),
        "genres": draw.several(GENRES, 1, 3, ", "),
        "studio": draw.pick(titles(draw.sized(60), "{noun} Pictures, {adjective} {noun} Films, Studio {noun}")),
        "score": pl.Series(10 * draw.rng.beta(7, 4, draw.n)),
        "plot": draw.several(prose(), 10, 35),
    }


def details(facts: pl.DataFrame, draw: Draw) -> Facts:
    return {
        "hours": facts["minutes"] // 60,
        "rest": facts["minutes"] % 60,
        "edition": draw.sometimes(0.5, draw.pick(EDITIONS)),
    }


FILMS = Domain(
    "films",
    facts,
    identity="title part year director",
    columns=(
        Column(
            "title film movie name",
            """{title} {part}: {subtitle} | {title} {part:roman} - {subtitle} | {title}, Part {part} ({year})
            | {title} {part}: {subtitle} [{edition}] | {title:filed} {part:roman}""",
        ),
        Column("year released", "{year}", CHOICE),
        Column("director directed_by", "{director} | {director:initials} | {director:inverted}", NAME),
        Column("cast actors starring", "{cast} | {cast:initials} | {cast:etal}"),
        Column("runtime length duration", "{minutes} | {minutes} min | {hours}h {rest}m", CHOICE),
        Column("genre genres", "{genres}", CHOICE),
        Column("studio distributor", "{studio}", NAME),
        Column("rating score", "{score:1}", CHOICE),
        Column("plot summary", "{plot}."),
    ),
    relatives=(
        Variation(
            0.35, "title director cast genres studio year", {"part": one_of("2, 3, 4, 5"), "year": shifted(1, 6)}
        ),
        Variation(0.15, "title genres studio year", {"part": one_of("2, 3"), "year": shifted(2, 9)}),  # a new crew
        Variation(0.2, "title part genres plot year", {"year": shifted(-40, -8)}),  # what was remade
        Variation(0.3, "director cast studio"),
    ),
    changes=(
        Variation(0.08, alters={"year": shifted(-1, 1)}),
        Variation(0.4, alters={"minutes": shifted(-4, 4)}),
        Variation(2, alters={"score": scaled(0.03)}),
        Variation(0.3, alters={"cast": lambda cast, draw: cast.str.replace(r", [^,]*$", "")}),
        Variation(0.2, alters={"subtitle": unknown}),
        Variation(0.2, "genres plot"),
    ),
    details=details,
)
