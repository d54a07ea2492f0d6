"""People: households, colleagues, twins and namesakes, who move, marry and go by nicknames."""

from dataclasses import replace
from functools import partial

import polars as pl

from er_core.synthetic.domain import Column, Domain, Facts, Variation, one_of, shifted
from er_core.synthetic.domains import geography
from er_core.synthetic.domains.geography import ADDRESS, Country, forenames, surnames, towns, whereabouts
from er_core.synthetic.draw import Draw
from er_core.synthetic.slips import CHOICE, CODE, DATE, NAME
from er_core.synthetic.words import jobs


def facts(draw: Draw, country: Country | None = None) -> Facts:
    country = country or draw.one(geography.COUNTRIES)
    female = pl.Series(draw.chance(0.5))
    employer = draw.pick(surnames(country, draw.sized(draw.n // 8 + 1), skew=0.3), skew=0.6)
    webmail = draw.pick("postbox, mailhaven, inletter, quickpost, homenet")
    known = whereabouts(country, draw) | {
        "first": forenames(country, female, draw),
        "middle": draw.sometimes(0.5, forenames(country, female, draw)),
        "last": surnames(country, draw),
        "sex": draw.pick("female").zip_with(female, draw.pick("male")),
        "title": draw.pick("Ms, Mrs, Miss, Dr").zip_with(female, draw.pick("Mr, Mr, Mr, Dr")),
        "born": draw.dates(1935, 26_000),
        "birthplace": draw.pick(towns(country, draw.sized(3000))["town"]),
        "job": draw.pick(jobs()),
        "employer": employer,
        "host": employer.zip_with(pl.Series(draw.chance(0.4)), webmail),
        "digits": draw.integers(1, 99),
        "number": draw.codes(draw.one(("###-##-####", "@@######@", "%########"))),
    }
    # An email address is named after whoever opened it.
    return known | {"owner": known["first"], "generation": known["first"].clear(draw.n)}


FIRST = Column("first_name given_name forename", "{first} | {first:nickname} | {first} {middle} | {first:plain}", NAME)
LAST = Column("last_name surname family_name", "{last} {generation} | {last:upper} | {last:plain}", NAME)
EMAIL = Column(
    "email e_mail mail",
    """{owner:slug}.{last:slug}@{host:slug}.{tld} | {last:slug}{owner:slug}@{host:slug}.{tld}
    | {owner:slug}{digits}@{host:slug}.{tld} | {last:slug}_{born:%y}@{host:slug}.{tld}""",
    CODE,
    chooser="entity",
)

PEOPLE = Domain(
    "people",
    facts,
    identity="first last born street",
    columns=(
        Column(
            "name full_name customer contact",
            """{first} {last} {generation} | {last}, {first} {middle:initial} {generation}
            | {first} {middle} {last} {generation} | {first:nickname} {last}
            | {title} {first} {last} | {last:upper} {first:upper} | {first:initial}. {last}""",
            NAME,
            parts=(FIRST, LAST),
        ),
        geography.WHOLE_ADDRESS,
        Column(
            "born date_of_birth dob", "{born:%Y-%m-%d} | {born:%d/%m/%Y} | {born:%-d %b %Y} | {born:%m/%d/%Y}", DATE
        ),
        EMAIL,
        geography.PHONE,
        Column("gender sex", "{sex} | {sex:initial}", CHOICE),
        Column("employer company organisation", "{employer} | {employer:upper}", NAME),
        Column("occupation job_title role", "{job}"),
        Column("birthplace born_in", "{birthplace}", NAME),
        Column("national_number member_no", "{number} | {number:squashed}", CODE),
        geography.REGION,
    ),
    relatives=(
        Variation(0.45, f"last phone host {ADDRESS}"),  # family at home
        Variation(0.15, ADDRESS),  # lodgers
        Variation(0.25, f"employer host phone {ADDRESS}"),  # colleagues, at the office's address
        Variation(0.05, f"last born birthplace phone {ADDRESS}"),  # twins
        Variation(0.15, "first owner last sex title"),  # namesakes
        Variation(
            0.03, f"first owner last sex title born {ADDRESS}", {"born": shifted(7000, 13_000)}
        ),  # named for a parent
    ),
    changes=(
        Variation(0.08, ADDRESS),
        Variation(0.02, "last"),
        Variation(0.08, "phone"),
        Variation(0.1, "host habit"),
        Variation(0.08, "employer job"),
    ),
)

# An address book, where most of those who share a phone or an address are colleagues or family.
CONTACTS = replace(
    PEOPLE,
    name="contacts",
    identity="first last generation born",
    columns=tuple(PEOPLE.columns[at] for at in (0, 3, 4, 1, 2, 6, 7)),
    relatives=(
        Variation(0.4, f"employer host phone {ADDRESS}"),
        Variation(0.5, f"last phone host habit {ADDRESS}"),
        Variation(0.1, "employer host"),
        Variation(0.2, f"last born phone {ADDRESS}"),  # twins
        Variation(0.3, f"last owner digits host habit {ADDRESS}"),  # a couple with one email address
        Variation(
            0.08,
            f"first last sex title born phone {ADDRESS}",
            {"born": shifted(7000, 13_000), "generation": one_of("Jr., Jr, III, Sr."), "owner": one_of("jr, the")},
        ),
    ),
    changes=(Variation(0.2, ADDRESS), *PEOPLE.changes[1:], Variation(0.1, "job")),
)

# One fixed layout, for timing against tools that have to be told the columns.
REGISTER = replace(
    PEOPLE,
    name="register",
    blank=(0, 0.09, 0.22, 0.14, 0.22, 0.5),  # as in historical_50k
    facts=partial(facts, country=geography.BRITAIN),
    columns=(
        Column("first_name", "{first} | {first} | {first:nickname}", NAME, chooser="row"),
        Column("surname", "{last}", NAME),
        Column("dob", "{born:%Y-%m-%d}", DATE),
        Column("birth_place", "{birthplace}", NAME),
        Column("postcode_fake", "{postcode}", CODE),
        Column("occupation", "{job}"),
    ),
)
