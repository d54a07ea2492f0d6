"""Countries, with the names, addresses and telephone numbers that several domains share."""

from dataclasses import dataclass

import polars as pl

from er_core.synthetic.domain import Column, Facts
from er_core.synthetic.draw import Draw
from er_core.synthetic.forms import written
from er_core.synthetic.slips import CHOICE, CODE, NAME
from er_core.synthetic.words import names


@dataclass(frozen=True)
class Country:
    """How a country writes things.

    `street` is a template, `district` and `walk` are the masks of a postcode's halves (`_` is a space), and the other
    texts are pools. The numbers are of distinct names.
    """

    language: str
    dial: str
    tld: str
    street: str
    ways: str
    town_endings: str
    district: str
    walk: str
    legal_forms: str
    forenames: int = 6000
    surnames: int = 150_000


# fmt: off
BRITAIN = Country("en_GB", "44", "co.uk", "{house} {road} {way}", "Road, Street, Lane, Close, Avenue, Gardens, Drive",
                  "ton, ham, ford, bury, field, ", "@@%_, @%#_, @@%#_", "#@@", "Limited, PLC, LLP, and Company Limited")
STATES = Country("en_US", "1", "com", "{house} {road} {way}", "Street, Avenue, Drive, Road, Boulevard, Court, Place",
                 "ville, , ton, burg, wood", "###", "##", "Incorporated, LLC, Corporation, Company, LP")
COUNTRIES = (
    STATES, STATES, BRITAIN, BRITAIN,
    Country("en_IN", "91", "in", "{house}, {road} {way}", "Road, Nagar, Marg, Street, Colony", "pur, abad, garh, ",
            "%##", "###", "Private Limited, Limited, LLP"),
    Country("de_DE", "49", "de", "{road} {way} {house}", "Straße, Weg, Allee, Platz, Ring", "dorf, heim, berg, bach",
            "###", "##", "GmbH, Aktiengesellschaft, GmbH and Co. KG, KG"),
    Country("fr_FR", "33", "fr", "{house} {way} {road}", "Rue, Avenue, Boulevard, Chemin, Place", "ville, court, , ac",
            "###", "#0", "SARL, SAS, S.A., EURL"),
    Country("es_ES", "34", "es", "{way} {road}, {house}", "Calle, Avenida, Plaza, Paseo", ", illa, edo",
            "###", "##", "S.L., S.A., Sociedad Limitada"),
    Country("it_IT", "39", "it", "{way} {road} {house}", "Via, Corso, Piazza, Viale", ", no, ano",
            "###", "##", "S.r.l., S.p.A., S.n.c."),
    Country("nl_NL", "31", "nl", "{road}{way} {house}", "straat, weg, laan, plein, kade", "dam, hoven, wijk, veen",
            "%###_", "@@", "B.V., N.V., V.O.F."),
    Country("sv_SE", "46", "se", "{road}{way} {house}", "gatan, vägen, gränd", "by, stad, köping, vik",
            "%##_", "##", "Aktiebolag, HB, KB"),
)
# fmt: on

ADDRESS = "street unit town region postcode latitude longitude"

STREET = Column("street address_1 addr", "{street} | {street:short} | {street}, {unit} | {unit:short}, {street:short}")
TOWN = Column("city town locality", "{town} | {town:upper} | {town:plain}", NAME)
POSTCODE = Column("postcode zip postal_code", "{postcode} | {postcode:squashed}", CODE)
REGION = Column("region state province", "{region} | {region:upper}", CHOICE)
WHOLE_ADDRESS = Column(
    "address location postal_address",
    """{street}, {unit}, {town} {postcode} | {street:short}, {town} | {street:short} {unit:short}, {postcode} {town}
    | {street:upper} {town:upper} {postcode:squashed}""",
    parts=(STREET, TOWN, POSTCODE),
)
PHONE = Column(
    "phone telephone tel contact_number",
    "{trunk}{phone:### ### ####} | +{dial} {phone} | ({trunk}{phone:###) ###-####} | +{dial}{phone:-###-###-####}",
    CODE,
)


def surnames(country: Country, draw: Draw, skew: float = 0.9) -> pl.Series:
    """Surnames so skewed that the commonest is near one in 150, and the hundred commonest are one in six."""
    return draw.coin(names(country.language, "last_names"), country.surnames, skew)


def forenames(country: Country, female: pl.Series, draw: Draw) -> pl.Series:
    pools = (names(country.language, f"first_names_{sex}") for sex in ("female", "male"))
    women, men = (draw.coin(pool, country.forenames, skew=1.25) for pool in pools)
    return women.zip_with(female, men)


def full_names(country: Country, draw: Draw) -> pl.Series:
    return forenames(country, pl.Series(draw.chance(0.5)), draw) + " " + surnames(country, draw)


def towns(country: Country, draw: Draw) -> pl.DataFrame:
    """Towns of a country, each with what its addresses have in common."""
    return pl.DataFrame(
        {
            "town": surnames(country, draw, skew=0.5).str.extract(r"(\S+)$") + draw.pick(country.town_endings),
            "region": draw.pick(surnames(country, draw.sized(20), skew=0)),
            "area": draw.codes("%##"),
            "latitude": draw.rng.normal(draw.rng.uniform(20, 58), 2, draw.n),
            "longitude": draw.rng.normal(draw.rng.uniform(-110, 80), 3, draw.n),
        }
    )


def whereabouts(country: Country, draw: Draw) -> Facts:
    """The facts of `ADDRESS` and a telephone number, in anything from a few towns to a whole country's."""
    known = towns(country, draw.sized(draw.one((4, 40, 400)) + draw.n // 200))
    home = draw.ranks(known.height)
    town = known[home]
    # Large towns have more postal districts.
    district = home + known.height * (draw.rng.integers(20, size=draw.n) // (1 + home // 3))
    districts = draw.sized(20 * known.height).codes(country.district).str.replace("_", " ")
    road = {"house": draw.ranks(2000, 1.1) + 1, "road": surnames(country, draw), "way": draw.pick(country.ways)}
    return {
        "street": pl.DataFrame(road).select(written(country.street)).to_series(),
        "unit": draw.sometimes(0.2, draw.pick("Apartment, Suite, Unit, Floor") + " " + draw.codes("%, %#, %@")),
        "town": town["town"],
        "region": town["region"],
        "postcode": districts.gather(district) + draw.codes(country.walk),
        "latitude": town["latitude"] + pl.Series(draw.rng.normal(0, 0.03, draw.n)),
        "longitude": town["longitude"] + pl.Series(draw.rng.normal(0, 0.04, draw.n)),
        "phone": town["area"] + draw.codes("%######"),
        "dial": draw.pick(country.dial),
        "trunk": draw.pick("" if country is STATES else "0"),
        "tld": draw.pick(country.tld),
    }
