"""Restaurants and shops: chains, shared addresses, and coordinates that no two maps agree on."""

import polars as pl

from er_core.synthetic.domain import Column, Domain, Facts, Variation, ending, jittered, scaled
from er_core.synthetic.domains import geography
from er_core.synthetic.domains.geography import ADDRESS, forenames, surnames, whereabouts
from er_core.synthetic.draw import Draw
from er_core.synthetic.slips import CHOICE, CODE
from er_core.synthetic.words import english

KINDS = """Restaurant, Café, Bar and Grill, Kitchen, Pizzeria, Bakery, Bistro, Inn, Hotel, Diner, Deli, Pharmacy,
    Market, Salon, Tavern, Noodle House, Books, Garage, Gallery, Fitness"""
THEMES = "Local, Italian, Family, Chinese, Organic, Indian, Mexican, French, Thai, Japanese, Greek, Vegan, Turkish"


def facts(draw: Draw) -> Facts:
    country = draw.one(geography.COUNTRIES)
    owner = (forenames(country, pl.Series(draw.chance(0.5)), draw) + "'s").zip_with(
        pl.Series(draw.chance(0.4)), surnames(country, draw, skew=0.6)
    )
    sign = (draw.pick(english("adjective")) + " " + draw.pick(english("noun"))).str.to_titlecase()
    signed = pl.Series(draw.chance(0.5))
    return whereabouts(country, draw) | {
        "article": draw.sometimes(0.4, draw.pick("The")).set(~signed, None),
        "sign": sign.zip_with(signed, owner),
        "kind": draw.pick(KINDS),
        "theme": draw.pick(THEMES),
        "rating": pl.Series(1 + 4 * draw.rng.beta(6, 2.5, draw.n)),
        "reviews": draw.amounts(60, 1.3).ceil(),
        "hours": draw.pick("09:00, 11:00, 08:00, 12:00, 17:00") + "-" + draw.pick("22:00, 23:00, 18:00, 21:30"),
    }


PLACES = Domain(
    "places",
    facts,
    identity="sign street",
    columns=(
        Column(
            "name place venue business",
            """{article} {sign} {kind} | {sign} | {sign} {kind:short} | {sign} {theme} {kind} | {kind} {sign}
            | {article} {sign} - {town}""",
        ),
        geography.WHOLE_ADDRESS,
        Column("category type tags", "{kind} | {theme} | {theme}, {kind}", CHOICE),
        geography.PHONE,
        Column(
            "coordinates position",
            "{latitude:5}, {longitude:5} | {latitude:3} {longitude:3}",
            CHOICE,
            parts=(
                Column("latitude lat", "{latitude:6} | {latitude:4}", CHOICE),
                Column("longitude lon", "{longitude:6} | {longitude:4}", CHOICE),
            ),
        ),
        Column("rating stars", "{rating:1} | {rating:0}", CHOICE),
        Column("reviews votes", "{reviews:0}", CHOICE),
        Column("website url", "{sign:slug}.{tld} | https://www.{sign:slug}.{tld}", CODE),
        Column("hours open", "{hours}", CHOICE),
    ),
    relatives=(
        Variation(0.3, "article sign kind theme hours"),  # a chain
        Variation(  # the chain's next branch in town
            0.3,
            "article sign kind theme hours town region phone latitude longitude",
            {"phone": ending("#######"), "latitude": jittered(0.02), "longitude": jittered(0.02)},
        ),
        Variation(0.3, ADDRESS),  # one shopping centre
        Variation(0.1, f"{ADDRESS} phone", {"phone": ending("##")}),  # one hotel's switchboard
    ),
    changes=(
        Variation(5, alters={"latitude": jittered(0.0003), "longitude": jittered(0.0003)}),
        Variation(3, alters={"rating": scaled(0.04), "reviews": scaled(0.5)}),
        Variation(0.08, "phone"),
        Variation(0.15, "theme hours"),
        Variation(0.05, "kind"),
    ),
)
