"""Addresses on their own: many on each street, so that next door differs by one number or letter."""

import polars as pl

from er_core.synthetic.domain import Column, Domain, Facts, Variation, one_of, shifted
from er_core.synthetic.domains import geography
from er_core.synthetic.draw import Draw
from er_core.synthetic.slips import CHOICE, clipped_word, joined_words, misheard, rotated

FLATS = "Flat 1, Flat 2, Flat 3, Flat A, Flat B, Apartment 4, Unit 12, Suite 200"
# None of these changes a number, which would make it another address.
SLIPS = (misheard, misheard, joined_words, clipped_word, rotated)


def facts(draw: Draw) -> Facts:
    country = draw.one(geography.COUNTRIES)
    roads = draw.sized(2 + draw.n // draw.one((8, 25, 80)))
    places = pl.DataFrame(geography.whereabouts(country, roads)).select("town", "region", "postcode")
    named = places.with_columns(road=geography.surnames(country, roads, skew=0) + " " + roads.pick(country.ways))
    return {
        **draw.rows(named, skew=0.3).to_dict(),
        "house": draw.integers(1, 160),
        "flat": draw.sometimes(0.15, draw.pick(FLATS)),
        "use": draw.pick("residential, commercial, mixed"),
    }


PREMISES = Domain(
    "premises",
    facts,
    identity="house flat road",
    columns=(
        Column(
            "address street line_1",
            """{flat}, {house} {road} | {house} {road:short} {flat:short} | {road} {house}, {flat}
            | {house} {road:upper} {flat}""",
            SLIPS,
            parts=(
                Column("flat unit", "{flat} | {flat:short}", CHOICE),
                Column("number house", "{house}", CHOICE),
                Column("street road", "{road} | {road:short} | {road:upper}", SLIPS),
            ),
        ),
        geography.TOWN,
        geography.POSTCODE,
        geography.REGION,
        Column("use type", "{use}", CHOICE),
    ),
    relatives=(
        Variation(0.6, "house road town region postcode use", {"house": shifted(1, 4)}),
        Variation(0.4, "house road town region postcode use", {"flat": one_of(FLATS)}),
    ),
    changes=(Variation(0.05, "use"),),
)
