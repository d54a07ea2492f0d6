"""The repository's own samples: a company's CRM against its billing system, and the two with its web shop."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from er_core.core.arrays import Ints
from er_core.read.tasks import Task, save_task
from er_core.synthetic.assemble import assemble
from er_core.synthetic.domain import Column, Variation
from er_core.synthetic.domains import geography, people
from er_core.synthetic.domains.geography import ADDRESS
from er_core.synthetic.draw import Draw
from er_core.synthetic.generator import FAMILY, recorded
from er_core.synthetic.regimes import Link
from er_core.synthetic.slips import CHOICE, CODE, DATE, NAME

CRM = [
    Column("first_name", "{first} | {first} | {first:nickname}", NAME, chooser="row"),
    Column("last_name", "{last}", NAME),
    replace(people.EMAIL, headers="email"),
    Column("phone", "0{phone:#### ######} | +44 {phone}", CODE),
    Column("street", "{street} | {street:short}"),
    Column("town", "{town}", NAME),
    Column("postcode", "{postcode}", CODE),
    Column("date_of_birth", "{born:%Y-%m-%d}", DATE),
]
BILLING = [
    Column("account_holder", "{last:upper}, {first} {middle:initial} | {title} {first:initial} {last}", NAME),
    Column("billing_address", "{street:short}, {town} {postcode} | {unit}, {street}, {town}"),
    Column("born", "{born:%d/%m/%Y}", DATE),
    replace(people.EMAIL, headers="invoice_email"),
    Column("telephone", "+44 {phone:#### ######} | 0{phone}", CODE),
    Column("plan", "{plan}", CHOICE),
]
SHOP = [
    Column("customer", "{first} {last} | {first:nickname} {last}", NAME, chooser="row"),
    replace(people.EMAIL, headers="login"),
    Column("mobile", "0{phone}", CODE),
    Column("ship_to", "{street} | {street:short}", chooser="row"),
    Column("ship_city", "{town:upper}", NAME),
    Column("ship_zip", "{postcode:squashed}", CODE),
    Column("newsletter", "{newsletter}", CHOICE),
]
# Each system's columns, the share of the customers that it has, and the share of those that it has twice.
SYSTEMS = {"crm": (CRM, 0.7, 0.12), "billing": (BILLING, 0.6, 0.0), "shop": (SHOP, 0.5, 0.2)}
# Few coined names, so that it reads well, and addresses under a domain that is reserved for examples.
COUNTRY = replace(geography.BRITAIN, tld="example", forenames=180, surnames=700)
CUSTOMERS = replace(
    people.PEOPLE,
    facts=partial(people.facts, country=COUNTRY),
    details=lambda facts, draw: {"plan": draw.pick("Standard, Basic, Family, Premium")},
)
HOUSEHOLDS = replace(
    CUSTOMERS,
    details=lambda facts, draw: CUSTOMERS.details(facts, draw) | {"newsletter": draw.pick("yes, no")},
    changes=(Variation(0.15, ADDRESS), *people.PEOPLE.changes[1:]),
)


def three_systems(customers: int = 2000, seed: int = 0) -> Task:
    """A CRM, a billing system and a web shop. Many customers share a home with another, and many have moved."""
    draw = Draw(np.random.default_rng(seed), customers)
    members: list[Ints] = []
    for _, share, twice in SYSTEMS.values():
        own = np.flatnonzero(draw.chance(share))
        members.append(np.append(own, own[draw.rng.random(len(own)) < twice]))
    layouts = [columns for columns, _, _ in SYSTEMS.values()]
    parts = list(recorded(HOUSEHOLDS, layouts, members, damage=0.15, relatives=0.3, draw=draw))
    return assemble("three systems", FAMILY, parts, draw.rng, list(SYSTEMS))


def write_sample(folder: str | Path, seed: int = 0) -> None:
    """Write about 1,200 made-up contacts, 1,500 accounts and the 900 true links between them, as a task."""
    draw = Draw(np.random.default_rng(seed), 2700)
    members = Link(overlap=0.75, ratio=1.25).entities(draw.n, draw.rng)
    parts = list(recorded(CUSTOMERS, [CRM, BILLING], members, damage=0.15, relatives=0.3, draw=draw))
    save_task(assemble("sample", FAMILY, parts, draw.rng), folder)
