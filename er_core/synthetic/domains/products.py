"""Products: model codes written every way, prices that drift, and siblings one size, colour or character apart."""

import polars as pl

from er_core.synthetic.domain import Column, Domain, Facts, Variation, ending, one_of, scaled, unknown
from er_core.synthetic.draw import Draw
from er_core.synthetic.slips import CHOICE, CODE, NAME, TEXT, dropped_word, truncated
from er_core.synthetic.words import english, prose

# A department's goods, median price, unit, the smaller unit with its factor, and usual sizes.
# fmt: off
DEPARTMENTS = (
    ("Computing", "Hard Drive, Laptop, Tablet, Memory Card, Phone, Flash Drive", 150, "GB", "MB", 1024,
     (32, 64, 128, 256, 512, 16, 8)),
    ("Electronics", "Monitor, Television, Soundbar, Photo Frame, Projector Screen", 260, "inch", "cm", 2.54,
     (24, 27, 32, 43, 55, 65, 19)),
    ("Kitchen", "Kettle, Saucepan, Blender, Slow Cooker, Flask, Air Fryer", 45, "l", "ml", 1000, (1, 1.5, 1.7, 2, 3.5)),
    ("Tools", "Drill, Sander, Heater, Angle Grinder, Pressure Washer, Jigsaw", 90, "kW", "W", 1000, (0.5, 0.8, 1.2, 2)),
    ("Grocery", "Coffee Beans, Rice, Dog Food, Muesli, Detergent, Pasta", 7, "kg", "g", 1000, (0.5, 1, 0.25, 2, 5)),
    ("Home", "Curtain, Rug, Shelf, Extension Lead, Garden Hose, Desk, Blind", 35, "m", "cm", 100, (1, 1.2, 1.8, 2, 3)),
)
# fmt: on
COLOURS = "Black, White, Silver, Blue, Red, Grey, Green, Pink, Navy, Beige, Graphite, Orange"
FEATURES = """Premium, Compact, Portable, Classic, Heavy Duty, Professional, Eco, Digital, Wireless, Stainless, Slim,
    Smart, Lightweight, Original, Deluxe, Quiet, Waterproof, Extra Strong"""
PACKS = "2, 3, 4, 6, 12"
ACCESSORIES = "Case for, Spare Part for, Cover for, Extended Warranty for, Holder for, Refill for"
PITCHES = """Free Delivery, NEW, Best Seller, Official Stockist, 2 Year Guarantee, In Stock Now, Special Offer"""
TERMS = """Order before noon for dispatch on the same day., Return it unused within thirty days for a full refund.,
    Pictures are for illustration only and packaging may vary."""


def facts(draw: Draw) -> Facts:
    stocked = draw.rng.permutation(len(DEPARTMENTS))[: draw.one((1, 2, 6))]
    schema = ["department", "goods", "usual_price", "unit", "small_unit", "factor", "sizes"]
    catalogue = [(*DEPARTMENTS[at][:6], [float(size) for size in DEPARTMENTS[at][6]]) for at in stocked]
    goods = pl.DataFrame(catalogue, schema, orient="row").with_columns(pl.col("goods").str.split(", "))
    item = draw.rows(goods.explode("goods"), skew=0.3)
    makers = draw.sized(draw.one((8, 40, 150)) + draw.n // 100)
    brands = {"brand": makers.coin(english("noun"), 50_000, 0).str.to_titlecase(), "series": makers.codes("@@, @, @@@")}
    brand = draw.rows(pl.DataFrame(brands))
    words = draw.sized(4000).coin(prose(), 8000)
    return {
        **item.select("department", "goods", "unit", "small_unit", "factor").to_dict(),
        "brand": brand["brand"],
        "line": draw.coin(english("adjective", "noun"), 20_000, 0.6).str.to_titlecase(),
        "code": draw.sometimes(
            draw.one((1, 1, 0.7, 0.2)), brand["series"] + draw.codes("-%##, %###, -@%#0, %#@#, -%###-@@%, @%##0")
        ),
        "size": item["sizes"].list.get(draw.integers(0, 419) % item["sizes"].list.len()),
        "colour": draw.pick(COLOURS),
        "pack": draw.sometimes(0.1, draw.pick(PACKS)),
        "accessory": draw.sometimes(0.02, draw.pick(ACCESSORIES)),
        "features": draw.several(FEATURES, 1, 3),
        "blurb": draw.several(words, 15, 50, skew=0),
        "other_blurb": draw.several(words, 8, 30, skew=0),
        "price": item["usual_price"] * draw.amounts(1, 0.7),
        "barcode": draw.codes("%############"),
        "weight": draw.amounts(1.5, 1),
    }


def details(facts: pl.DataFrame, draw: Draw) -> Facts:
    return {
        "size": facts["size"].round(2).cast(pl.String).str.strip_suffix(".0"),
        "small_size": (facts["size"] * facts["factor"]).round().cast(pl.Int64),
        "pitch": draw.sometimes(0.5, draw.pick(PITCHES)),
        "keywords": draw.several(english("noun", "adjective"), 1, 6),
        "terms": draw.pick(TERMS),
    }


def resized(sizes: pl.Series, draw: Draw) -> pl.Series:
    return sizes * draw.pick("2, 0.5, 1.5, 1.25").cast(pl.Float64)


LINE = "brand line goods department unit small_unit factor size features blurb other_blurb"
MODEL = f"{LINE} code price weight barcode accessory"
VARIANT = {"code": ending("#, @"), "barcode": ending("###")}

PRODUCTS = Domain(
    "products",
    facts,
    identity="accessory line goods code size colour pack",
    columns=(
        Column(
            "title name product item",
            """{accessory} {brand} {line} {code} {goods} {size} {unit} {colour}, Pack of {pack}
            | {accessory} {brand} {code:squashed} {line} {features} {goods} ({size}{unit}) - {colour} x{pack}
            | {accessory} {brand:upper} {line} {goods}, {colour:clipped}, {small_size}{small_unit} {code:spaced} x{pack}
            | {accessory} {line} {size}{unit} {features} {goods} by {brand} [{code}], {colour} x{pack} - {pitch}
            | {accessory} {brand} {line} {features} {goods} {size} {unit} {colour} x{pack}
            | {accessory} {brand} {goods} {line} - {code}
            | {accessory} {brand} {goods} {keywords} {code:slug} {size} {unit} {pitch}""",
        ),
        Column("brand manufacturer make", "{brand} | {brand:upper} | {brand} Inc.", NAME),
        Column("price cost list_price", "{price:2} | {price:0}.99 | ${price:2} | {price:0}", CHOICE),
        Column(
            "description details about",
            """{brand} {line} {goods}. {features}, {blurb}. Model {code}. {terms} | {features} {goods}
            | {features} {goods} in {colour}: {other_blurb} | {blurb}; {size} {unit}; {colour}""",
            (*TEXT, *[truncated, dropped_word] * 4),
        ),
        Column("model mpn part_number", "{code} | {code:squashed} | {code:spaced} | {code:slug}", CODE),
        Column("category department", "{department} | {goods} | {department} > {goods}", CHOICE),
        Column("colour color", "{colour} | {colour:clipped}", CHOICE),
        Column("size capacity", "{size} {unit} | {small_size}{small_unit}", CHOICE),
        Column("ean barcode gtin", "{barcode} | 0{barcode}", CHOICE),
        Column("weight shipping_weight", "{weight:2} kg | {weight:1}", CHOICE),
    ),
    relatives=(
        Variation(0.25, f"{MODEL} pack", VARIANT),  # another colour
        Variation(0.2, f"{MODEL} pack colour", VARIANT | {"size": resized, "price": scaled(0.3)}),
        Variation(0.15, f"{MODEL} pack colour", VARIANT | {"price": scaled(0.2)}),  # the next model
        Variation(0.05, f"{MODEL} colour", {"pack": one_of(PACKS), "price": scaled(0.6), "barcode": ending("###")}),
        Variation(0.07, f"{LINE} code colour", {"accessory": one_of(ACCESSORIES)}),
        Variation(0.28, LINE, {"size": resized}),  # another of the same line
    ),
    changes=(
        Variation(4, alters={"price": scaled(0.12)}),
        Variation(0.1, alters={"price": scaled(0.5), "weight": scaled(0.2)}),
        Variation(0.4, "features"),
        Variation(0.1, alters={"code": unknown}),
    ),
    details=details,
)
