"""Companies: legal forms and abbreviations, with sister firms, namesakes and neighbours in one building."""

from dataclasses import replace

import polars as pl

from er_core.synthetic.domain import Column, Domain, Facts, Variation, one_of, scaled, unknown
from er_core.synthetic.domains import geography
from er_core.synthetic.domains.geography import ADDRESS, full_names, surnames, whereabouts
from er_core.synthetic.draw import Draw
from er_core.synthetic.slips import CHOICE, CODE, NAME, NUMBER
from er_core.synthetic.words import english

TRADES = """Services, Consulting, Construction, Engineering, Technologies, Logistics, Management, Properties, Trading,
    Manufacturing, Foods, Media, Industries, Software, Capital, Energy, Motors, Medical, Insurance, Design, Electrical,
    Packaging, Printing, Textiles, Chemicals, Security, Recruitment, Travel, Dental Care, Plumbing and Heating"""
DIVISIONS = "Group, International, Holdings, Europe, North, South, Finance, Retail, Research, Brothers, Associates"


def facts(draw: Draw) -> Facts:
    country = draw.one(geography.COUNTRIES)
    founders = draw.several(surnames(country, draw, skew=0.7), 1, 2, " and ", skew=0)
    invented = draw.several(draw.coin(english("noun", "adjective"), 60_000, 0.6), 1, 2, skew=0).str.to_titlecase()
    stem = founders.zip_with(pl.Series(draw.chance(0.45)), invented)
    return whereabouts(country, draw) | {
        "stem": stem.zip_with(pl.Series(draw.chance(0.92)), draw.codes("@@@, @&@, @@@@")),
        "trade": draw.pick(TRADES),
        "division": draw.sometimes(0.2, draw.pick(DIVISIONS)),
        "legal": draw.pick(country.legal_forms),
        "registration": draw.codes(draw.one(("0%######", "@@%########", "##-#######"))),
        "iban": draw.codes(draw.one(("DE####################", "GB##@@@@##############", "%#########"))),
        "founded": 2024 - pl.Series(draw.ranks(120)),
        "staff": draw.amounts(25, 1.4).ceil(),
        "manager": full_names(country, draw),
    }


COMPANIES = Domain(
    "companies",
    facts,
    identity="stem trade division street",
    columns=(
        Column(
            "company name account organisation",
            """{stem} {trade} {division} {legal} | {stem} {trade} {division} {legal:short} | {stem} {trade} {division}
            | {stem:short} {trade:short} {division:short} {legal:short}
            | {stem:upper} {trade:upper} {division:upper} | {stem} {division} {legal:short}""",
        ),
        geography.WHOLE_ADDRESS,
        geography.PHONE,
        Column("website url web", "www.{stem:slug}.{tld} | https://{stem:slug}.{tld}/ | {stem:slug}.{tld}", CODE),
        Column("industry sector", "{trade} | {trade:stems}", CHOICE),
        Column("registration tax_number vat", "{registration} | {registration:squashed}", CODE),
        Column("founded established", "{founded}", NUMBER),
        Column("employees headcount", "{staff:0}", NUMBER),
        Column("director owner contact", "{manager} | {manager:initials} | {manager:inverted}", NAME),
        geography.REGION,
    ),
    relatives=(
        Variation(0.25, f"stem legal manager {ADDRESS}"),  # another trade of the same owner
        Variation(0.2, "stem trade legal town region", {"division": one_of(DIVISIONS)}),  # a subsidiary
        Variation(0.15, f"stem trade phone {ADDRESS}", {"division": one_of(DIVISIONS)}),  # one at the head office
        Variation(0.08, "stem trade division legal founded"),  # a franchise, with a number of its own
        Variation(0.15, "stem"),  # a namesake
        Variation(0.25, ADDRESS),  # the same building
    ),
    changes=(
        Variation(0.05, "street unit"),
        Variation(0.12, f"phone {ADDRESS}"),  # another branch
        Variation(0.12, "phone"),
        Variation(0.12, "manager"),
        Variation(0.05, "legal"),
        Variation(0.6, alters={"staff": scaled(0.2)}),
    ),
)

# A list of suppliers, where the tax number says which legal entity a row is, whatever its address.
VENDORS = replace(
    COMPANIES,
    name="vendors",
    identity="registration",
    essential=3,
    columns=(
        *(COMPANIES.columns[at] for at in (0, 1, 5)),
        Column("iban bank_account", "{iban}", CODE),
        geography.PHONE,
        geography.REGION,
    ),
    relatives=(
        Variation(0.5, f"stem trade phone {ADDRESS}", {"division": one_of(DIVISIONS)}),
        Variation(0.25, f"stem legal {ADDRESS}"),
        Variation(0.15, f"stem trade division {ADDRESS}"),
        Variation(0.1, "stem trade division legal"),
    ),
    changes=(Variation(0.3, f"phone {ADDRESS}"), Variation(0.05, "iban"), Variation(0.15, alters={"iban": unknown})),
)
