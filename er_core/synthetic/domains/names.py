"""Lists of names with little else: organisations with their acronyms, and places that share a name."""

import polars as pl

from er_core.synthetic.domain import Column, Domain, Facts, Variation, jittered, one_of
from er_core.synthetic.domains import geography
from er_core.synthetic.domains.companies import DIVISIONS, TRADES
from er_core.synthetic.draw import Draw
from er_core.synthetic.slips import CHOICE, TYPOS
from er_core.synthetic.words import english

FEATURES = "Lake, Park, River, Bay, Hill, Island, Creek, Falls, Village, Forest"
QUALIFIERS = "North, South, East, West, Upper, Lower, Little, Great, New, Old, Long, Port"


def organisations(draw: Draw) -> Facts:
    country = draw.one(geography.COUNTRIES)
    founders = draw.several(geography.surnames(country, draw, skew=0.3), 1, 2, " and ", skew=0)
    described = (draw.pick(english("adjective"), skew=0) + " " + draw.pick(english("noun"), skew=0)).str.to_titlecase()
    return geography.whereabouts(country, draw) | {
        "stem": founders.zip_with(pl.Series(draw.chance(0.7)), described),
        "trade": draw.sometimes(draw.one((0.3, 1)), draw.pick(TRADES)),
        "division": draw.sometimes(0.05, draw.pick(DIVISIONS)),
        "legal": draw.pick(country.legal_forms),
    }


def _with_acronym(facts: pl.DataFrame, draw: Draw) -> Facts:
    """A name of three words or more is sometimes given by its initials."""
    whole = facts.select(pl.concat_str("stem", "trade", "division", separator=" ", ignore_nulls=True)).to_series()
    initials = whole.str.replace_all(r"[^\p{Lu}]", "")
    short = initials.zip_with((initials.str.len_chars() > 2) & pl.Series(draw.chance(draw.one((0, 0.1, 0.4)))), whole)
    return {"name": short, "signed": short.str.replace(" and ", draw.one((" & ", " ")))}


ORGANISATIONS = Domain(
    "organisations",
    organisations,
    identity="stem trade division",
    columns=(
        Column(
            "name organisation",
            """{name} {legal} | {signed} | {name} {legal:short} | The {name} | {signed:short} {legal:short}
            | {name:upper}""",
            TYPOS,
            chooser="row",
        ),
        geography.TOWN,
        geography.REGION,
        geography.POSTCODE,
        geography.PHONE,
    ),
    relatives=(
        Variation(0.5, "stem legal", {"trade": one_of(TRADES)}),
        Variation(0.3, "stem trade town region", {"division": one_of(DIVISIONS)}),
        Variation(0.2, "trade town region"),
    ),
    changes=(Variation(0.05, "legal"), Variation(0.1, "phone")),
    details=_with_acronym,
)


def localities(draw: Draw) -> Facts:
    spread = draw.one((0.3, 3, 10))
    return {
        "stem": draw.coin(english("noun", "adjective"), 200_000, 0).str.to_titlecase(),
        "qualifier": draw.sometimes(0.15, draw.pick(QUALIFIERS)),
        "feature": draw.pick(draw.one((FEATURES, *FEATURES.split(", ")))),
        "latitude": pl.Series(draw.rng.normal(draw.rng.uniform(-45, 50), spread, draw.n)).clip(-89, 89),
        "longitude": pl.Series(draw.rng.normal(draw.rng.uniform(-120, 120), 1.5 * spread, draw.n)),
        "district": draw.pick(draw.sized(20).coin(english("noun"), 5000, 0)),
        "area": draw.amounts(300, 1.5),
        "height": draw.amounts(200, 1),
    }


LOCALITIES = Domain(
    "localities",
    localities,
    identity="stem qualifier latitude",
    columns=(
        Column("name place", "{qualifier} {stem} | {qualifier} {stem} {feature} | {feature} {qualifier} {stem}", TYPOS),
        Column(
            "coordinates",
            "{latitude:4}, {longitude:4} | {latitude:2} {longitude:2}",
            CHOICE,
            parts=(Column("lat", "{latitude:4} | {latitude:2}", CHOICE), Column("lon", "{longitude:4}", CHOICE)),
        ),
        Column("district county", "{district}", CHOICE),
        Column("area size", "{area:0}", CHOICE),
        Column("height elevation", "{height:0}", CHOICE),
    ),
    relatives=(
        Variation(0.6, "stem qualifier feature"),  # a namesake elsewhere
        Variation(
            0.4,
            "stem feature district latitude longitude",
            {"qualifier": one_of(QUALIFIERS), "latitude": jittered(0.05)},
        ),
    ),
    changes=(
        Variation(9, alters={"latitude": jittered(0.005), "longitude": jittered(0.005)}),
        Variation(0.5, "area height"),
    ),
)
