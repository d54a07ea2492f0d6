"""Stock lists: few words in every combination, so that one common word is all that tells two items apart."""

import polars as pl

from er_core.synthetic.domain import Column, Domain, Facts, Variation, scaled
from er_core.synthetic.domains.products import COLOURS
from er_core.synthetic.draw import Draw, listed
from er_core.synthetic.slips import CHOICE, TYPOS, joined_words, rotated
from er_core.synthetic.words import english

SIZES = (
    "S, M, L, XL, XXL",
    "Small, Medium, Large, Tall, Mini",
    "Size 8, Size 9, Size 10, Size 11, Size 12",
    "250ml, 500ml, 750ml, 1l, 2l",
    "2 Pack, 4 Pack, 6 Pack, 12 Pack, 24 Pack",
    "Mk I, Mk II, Mk III, Mk IV, Mk V",
    "2019, 2020, 2021, 2022, 2023",
)


def facts(draw: Draw) -> Facts:
    colours, sizes = listed(COLOURS)[: draw.one((2, 3, 5, 9))], listed(draw.one(SIZES))[: draw.one((2, 3, 5))]
    count = max(draw.n * draw.one((0.7, 1, 4)) / len(colours) / len(sizes), 3)
    makers, kinds = (draw.sized(count**power + 1) for power in (0.45, 0.55))
    styles = kinds.pick(english("adjective"), skew=0) + " " + kinds.pick(english("noun"), skew=0)
    goods = draw.rows(pl.DataFrame({"goods": styles.str.to_titlecase(), "price": kinds.amounts(30, 0.8)}), skew=0)
    brands = makers.coin(english("noun"), 50_000, 0).str.to_titlecase()
    brand, codes = draw.pick(brands, skew=0), draw.codes(draw.one(("@@-%##", "@%###", "@@%#")))
    # A line has one code, in all its colours and sizes.
    coded = pl.DataFrame([brand.alias("brand"), goods["goods"], draw.sometimes(draw.one((0, 1)), codes).alias("model")])
    return {
        **goods.to_dict(),
        **coded.select("brand", pl.first("model").over("brand", "goods")).to_dict(),
        "colour": draw.pick(colours, skew=0),
        "size": draw.pick(sizes, skew=0),
        "shelf": draw.pick(draw.sized(6).pick(english("noun"))),
        "sku": draw.codes(draw.one(("@@-#####", "%#####"))),
    }


LINE = "brand goods model price shelf"
SLIPS = (*TYPOS, joined_words, rotated)

STOCK = Domain(
    "stock",
    facts,
    identity="brand goods colour size",
    columns=(
        Column(
            "title item article",
            """{brand} {goods} {model} {colour} {size}
            | {brand:upper} {goods:upper} {model:squashed} ({size}, {colour})
            | {goods} - {colour} - {size} - {brand} {model} | {colour} {goods} by {brand}, {size} {model}""",
            SLIPS,
            parts=(
                Column("make vendor", "{brand} | {brand:upper}", CHOICE),
                Column("product description", "{goods} {model} | {model:squashed} {goods:upper}", SLIPS),
                Column("variant option", "{colour} {size} | {size} / {colour}", CHOICE),
            ),
        ),
        Column("brand maker", "{brand} | {brand:upper}", CHOICE),
        Column("price cost", "{price:2} | {price:0}.99 | {cost:2}", CHOICE),
        Column("category range", "{goods} | {goods:lower}", CHOICE),
        Column("colour color", "{colour}", CHOICE),
        Column("size", "{size}", CHOICE),
        Column("aisle location", "{shelf}", CHOICE),
        Column("in_stock quantity", "{in_stock}", CHOICE),
        Column("sku stock_code", "{sku} | {sku:squashed}", CHOICE),
    ),
    relatives=(Variation(0.5, f"{LINE} size"), Variation(0.5, f"{LINE} colour")),
    changes=(Variation(1, alters={"price": scaled(0.05)}), Variation(0.1, "shelf")),
    details=lambda facts, draw: {"cost": facts["price"] * 0.65, "in_stock": draw.integers(0, 200)},
)
