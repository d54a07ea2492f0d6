"""Tasks that are full of look-alikes, where a matcher that trusts the nearest record goes wrong."""

from dataclasses import replace

import numpy as np
import polars as pl

from er_core.synthetic.assemble import Part, parts_of
from er_core.synthetic.domain import Column, Domain, Facts, Variation, shifted
from er_core.synthetic.domains import DOMAINS
from er_core.synthetic.domains.companies import COMPANIES, TRADES, VENDORS
from er_core.synthetic.domains.geography import ADDRESS, PHONE, POSTCODE, STREET, TOWN
from er_core.synthetic.domains.payments import RECEIPTS
from er_core.synthetic.domains.people import CONTACTS, FIRST, LAST, PEOPLE
from er_core.synthetic.domains.premises import PREMISES, SLIPS
from er_core.synthetic.domains.products import PRODUCTS
from er_core.synthetic.draw import Draw
from er_core.synthetic.generator import generate, recorded
from er_core.synthetic.layout import layouts
from er_core.synthetic.regimes import Dedupe, Link, Regime
from er_core.synthetic.slips import CHOICE
from er_core.synthetic.words import english, jobs

_NAME, _BORN = PEOPLE.columns[0], PEOPLE.columns[2]

SIBLINGS = replace(
    PEOPLE,
    name="siblings",
    identity="first last born",
    columns=(_NAME, _BORN, POSTCODE, TOWN, Column("gender sex", "{sex} | {sex:initial}", CHOICE)),
    relatives=(Variation(0.6, f"last born {ADDRESS}"), Variation(0.4, f"last {ADDRESS}")),
    changes=(Variation(0.03, ADDRESS),),
)

# A row for each year that someone was on the staff.
ROSTER = replace(
    PEOPLE,
    name="roster",
    identity="first last",
    columns=(
        replace(_NAME, forms="{first} {last} | {last}, {first}", parts=(replace(FIRST, forms="{first}"), LAST)),
        Column("year season", "{year}", CHOICE),
        Column("middle initial", "{middle:initial} | {middle}", CHOICE),
        Column("title grade", "{grade}", CHOICE),
        Column("employer company", "{employer}", CHOICE),
    ),
    relatives=(Variation(0.3, "last"), Variation(0.3, "first sex"), Variation(0.4, "first middle sex employer")),
    changes=(),
    details=lambda facts, draw: {
        "year": draw.integers(2010, draw.one((2013, 2019))),
        "grade": draw.pick(jobs()[: draw.one((6, 15))], skew=0.3),
    },
)


def _dense_streets(draw: Draw) -> Facts:
    facts = PREMISES.facts(draw)
    road, way = facts["road"].str.replace(r" \S+$", ""), facts["road"].str.extract(r"(\S+)$")
    return facts | {"road": road, "way": way, "house": draw.integers(1, draw.one((15, 25, 60)))}


# An address in many columns, of which only the house number tells it from next door.
NEIGHBOURS = Domain(
    "neighbours",
    _dense_streets,
    identity="house road",
    columns=(
        Column("number house", "{house}", CHOICE),
        Column("street road", "{road}", SLIPS),
        Column("type way", "{way} | {way:short}", CHOICE),
        TOWN,
        POSTCODE,
        Column("state region", "{region} | {region:clipped} | {region:acronym}", CHOICE),
    ),
    essential=3,
    relatives=(Variation(1, "house road way town region postcode", {"house": shifted(1, 4)}),),
    changes=(),
)

HOUSEHOLDS = replace(
    PEOPLE,
    name="households",
    identity="first last",
    columns=(replace(_NAME, forms="{first} {last} | {last}, {first}"), STREET, PHONE, TOWN, POSTCODE),
    relatives=(Variation(1, f"last phone {ADDRESS}"),),
    changes=(Variation(0.03, "phone"),),
)

SISTER_FIRMS = replace(
    COMPANIES,
    name="sister_firms",
    identity="stem trade division",
    columns=(
        Column("company name", "{stem} {trade} | {stem} {trade} {division} {legal:short}"),
        *HOUSEHOLDS.columns[1:],
    ),
    relatives=(Variation(1, f"stem division legal phone {ADDRESS}"),),
    changes=HOUSEHOLDS.changes,
)

_AT_ONE_ADDRESS = (SIBLINGS, SIBLINGS, HOUSEHOLDS, SISTER_FIRMS)
_WITH_RELATIVES = (*_AT_ONE_ADDRESS, SIBLINGS, NEIGHBOURS, CONTACTS, VENDORS, PREMISES, PRODUCTS)


def look_alikes(rows: int, rng: np.random.Generator) -> list[Part]:
    """The tables of one such task, of a kind drawn at random."""
    draw = Draw(rng, rows)
    return draw.one(_KINDS)(draw)


def _stand_ins(draw: Draw) -> list[Part]:
    """Two tables in which some rows have a relative, and no match, in the other."""
    parts = _clean(draw.one(_WITH_RELATIVES), Link(draw.one((0.8, 1))), draw.one((0.3, 0.5)), draw)
    # Relatives are numbered one after another, so this often leaves one of them in each table.
    pair_is_parted = draw.chance(draw.one((0.1, 0.25, 0.5)))
    kept = [~pair_is_parted[entity // 2] | (entity % 2 == side) for side, (_, entity) in enumerate(parts)]
    return [(values.filter(keep), entity[keep]) for (values, entity), keep in zip(parts, kept, strict=True)]


def _roster(draw: Draw) -> list[Part]:
    regimes: tuple[Regime, ...] = (Dedupe(0.1), Dedupe(0.3), Dedupe(0.5), Dedupe(0.7), Link(0.6))
    parts, width = _clean(ROSTER, draw.one(regimes), draw.one((0.03, 0.15, 0.3)), draw), draw.one((2, 3, 4, 6))
    return [(values[:, :width], entity) for values, entity in parts]


def _reference_list(draw: Draw) -> list[Part]:
    """Names alone. Mostly, some are missing from a longer list that has their sister firms."""
    trades = draw.sized(draw.one((3, 6, 20))).pick(TRADES)
    name = Column("name", "{stem} {trade} | {stem} {trade} {legal:short} | {stem:upper} {trade:upper} {legal:upper}")
    firms = replace(
        SISTER_FIRMS,
        identity="stem trade",
        columns=(name, *SISTER_FIRMS.columns[1:]),
        facts=lambda draw: COMPANIES.facts(draw) | {"trade": draw.pick(trades, skew=0)},
    )
    if draw.one((True, False, False)):
        parts = _clean(firms, Dedupe(draw.one((0.03, 0.1, 0.3))), draw.one((0, 0.3)), draw)
    else:
        parts = _clean(firms, Link(draw.one((0.5, 0.8, 0.9)), draw.one((1, 2, 5, 8))), draw.one((0.3, 0.6, 0.7)), draw)
    return [(values[:, :1], entity) for values, entity in parts]


def _repeated_payments(draw: Draw) -> list[Part]:
    regime = Dedupe(draw.one((0, 0, 0.05, 0.2)))
    return _clean(RECEIPTS, regime, draw.one((0.03, 0.1, 0.3)), draw.sized(draw.n // draw.one((1, 5))))


def _next_door(draw: Draw) -> list[Part]:
    parts = _clean(NEIGHBOURS, Link(draw.one((0.4, 0.6, 0.8))), draw.one((0, 0.3)), draw)
    if draw.one((True, False)):
        return parts
    street = pl.concat_str(pl.nth(1), pl.nth(2), separator=" ", ignore_nulls=True)
    return [(values.select(pl.nth(0), street, *values.columns[3:4]), entity) for values, entity in parts]


def _relatives(draw: Draw) -> list[Part]:
    """One table in which most rows that share an address are not duplicates. Half of these tables have gaps."""
    regime = Dedupe(draw.one((0, 0.05, 0.2, 0.3)), "pairs")
    [(values, entity)] = _clean(draw.one(_AT_ONE_ADDRESS), regime, draw.one((0.4, 0.6, 0.7)), draw)
    filled, draw = draw.one((1, 0.85)), draw.sized(len(entity))
    return [(values.with_columns(draw.sometimes(filled, column) for column in values[:, 2:]), entity)]


def _few_duplicates(draw: Draw) -> list[Part]:
    """A larger table of any kind, whose nearest pairs are sequels, editions and the like."""
    domain, regime = (
        draw.one((*DOMAINS, *["films", "publications", "people", "people"] * 3)),
        Dedupe(draw.one((0, 0, 0.01, 0.02))),
    )
    return parts_of(generate(domain, draw.one((4, 8)) * draw.n, int(draw.rng.integers(10**6, 10**9)), regime=regime))


def _excerpts(draw: Draw) -> list[Part]:
    """Passages of one text, each of which overlaps the next."""
    words, length = draw.sized(4 * draw.n).pick(english("noun", "verb"), skew=0), draw.one((4, 6, 10))
    passages = pl.DataFrame(words.alias("word")).select(
        text=pl.concat_str([pl.col("word").shift(-ahead) for ahead in range(length)], separator=" ")
    )
    return [(passages.gather_every(draw.one((1, 1, 2))).head(draw.n), np.arange(draw.n))]


def _clean(domain: Domain, regime: Regime, relatives: float, draw: Draw) -> list[Part]:
    members = regime.entities(draw.n, draw.rng)
    tables = layouts(domain, draw.one(("short", "some", "full")), len(members), True, draw)
    return list(recorded(domain, tables, members, draw.one((0.001, 0.005, 0.02, 0.05)), relatives, draw))


_KINDS = (
    *[_stand_ins] * 5,
    *[_roster, _relatives, _few_duplicates, _reference_list, _next_door] * 3,
    _repeated_payments,
    _excerpts,
)
