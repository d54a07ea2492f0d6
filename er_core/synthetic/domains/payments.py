"""Payments as two systems book them: memos cut short, fees and delays, and standing orders that recur."""

import polars as pl

from er_core.synthetic.domain import Column, Domain, Facts, Variation, ending, one_of, scaled, shifted, unknown
from er_core.synthetic.domains.geography import COUNTRIES, full_names, surnames
from er_core.synthetic.draw import Draw
from er_core.synthetic.slips import CHOICE, CODE, NAME, TEXT, truncated

PURPOSES = "Invoice, Payment, Order, Rent, Subscription, Transfer, Salary, Refund, Insurance, Fees, Deposit"


def facts(draw: Draw) -> Facts:
    country = draw.one(COUNTRIES)
    known = draw.sized(draw.n // draw.one((2, 10, 40)) + 5)
    firms = surnames(country, known, skew=0.5) + " " + known.pick(country.legal_forms)
    parties = {
        "party": firms.zip_with(pl.Series(known.chance(0.6)), full_names(country, known)),
        "account": known.codes("########"),
        "purpose": known.pick(PURPOSES),
    }
    amount = draw.amounts(draw.one((30, 400)), 1.3) + 1
    return draw.rows(pl.DataFrame(parties), skew=0.7).to_dict() | {
        "amount": amount.round(2).zip_with(pl.Series(draw.chance(0.75)), (amount / 10).ceil() * 10),
        "day": draw.dates(2023, draw.one((60, 365, 1000))),
        "reference": draw.sometimes(draw.one((0.2, 0.7, 1)), draw.codes(draw.one(("INV-%####", "%#######", "@@#@##")))),
        "method": draw.pick("Card, Transfer, Direct Debit, Cheque"),
        "currency": draw.pick(draw.one(("EUR", "USD", "GBP, GBP, EUR, USD"))),
    }


def monthly(days: pl.Series, draw: Draw) -> pl.Series:
    return days.dt.offset_by(draw.integers(1, 12).cast(pl.String) + "mo")


PARTY = "party account purpose method currency"
MEMO = (*TEXT, *[truncated] * 12)

PAYMENTS = Domain(
    "payments",
    facts,
    identity="party amount day reference",
    columns=(
        Column(
            "memo description narrative details",
            """{party} {purpose} {reference} | {channel} {party:bank} {reference:squashed}
            | {purpose:short} {reference} - {party:short} | {party:bank} {channel} {trace}""",
            MEMO,
        ),
        Column("amount value total", "{amount:2} | {amount:2} | {amount:2} {currency}", CHOICE),
        Column("date booked posted", "{day:%Y-%m-%d} | {day:%d/%m/%Y} | {day:%d %b %Y} | {day:%m/%d/%Y}", CHOICE),
        Column("reference ref invoice", "{reference} | {reference:squashed}", CODE),
        Column("counterparty payee payer", "{party} | {party:bank} | {party:short}", NAME),
        Column("account account_number", "{account} | ****{account:####}", CHOICE),
        Column("method type", "{method} | {method:acronym}", CHOICE),
        Column("currency ccy", "{currency}", CHOICE),
    ),
    essential=3,
    relatives=(
        Variation(0.55, f"{PARTY} amount day reference", {"day": monthly, "reference": ending("###")}),
        Variation(0.3, f"{PARTY} day reference", {"day": shifted(0, 3), "reference": ending("##")}),  # one batch
        Variation(0.15, "amount day"),
    ),
    changes=(
        Variation(3, alters={"day": shifted(0, 3)}),
        Variation(0.15, alters={"day": shifted(2, 12)}),
        Variation(0.4, alters={"amount": scaled(0.01)}),  # an exchange rate
        Variation(0.05, alters={"amount": lambda amounts, draw: amounts.round()}),
        Variation(0.15, alters={"reference": unknown}),
    ),
    details=lambda facts, draw: {"channel": draw.pick("POS, TFR, DD, ONLINE, CR"), "trace": draw.codes("%#####")},
)


def receipts(draw: Draw) -> Facts:
    known = facts(draw)
    moment = known["day"].cast(pl.Datetime) + (60_000 * draw.integers(420, 1320)).cast(pl.Duration("ms"))
    return known | {"moment": moment, "symbol": draw.pick(draw.one(("$", "€", "£")))}


def _later(moments: pl.Series, draw: Draw) -> pl.Series:
    return moments + (60_000 * draw.integers(5, 600)).cast(pl.Duration("ms"))


# One system's log, where a row that is repeated has the same time and amount.
SAME_SALE = f"{PARTY} amount moment symbol"
RECEIPTS = Domain(
    "receipts",
    receipts,
    identity="party amount moment symbol",
    columns=(
        Column("payer customer", "{party} | {party:upper}", NAME),
        Column("time at", "{moment:%Y-%m-%d %H:%M:%S} | {moment:%d %b %Y %H:%M}", CHOICE),
        Column("amount total", "{symbol}{amount:2}", CHOICE),
        *PAYMENTS.columns[5:7],
    ),
    essential=3,
    relatives=(
        Variation(0.4, SAME_SALE, {"moment": _later}),
        Variation(0.25, SAME_SALE, {"amount": lambda amounts, draw: -amounts}),  # a refund
        Variation(0.15, SAME_SALE, {"symbol": one_of("¥, ₹, R$")}),
        Variation(0.2, f"{PARTY} moment symbol"),
    ),
    changes=(),
)
