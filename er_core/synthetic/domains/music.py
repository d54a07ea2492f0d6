"""Recordings: an album's other tracks, live versions and covers."""

import polars as pl

from er_core.synthetic.domain import Column, Domain, Facts, Variation, ending, one_of, shifted, unknown
from er_core.synthetic.domains.geography import COUNTRIES, full_names
from er_core.synthetic.domains.titles import titles
from er_core.synthetic.draw import Draw
from er_core.synthetic.slips import CHOICE, CODE, NAME

VERSIONS = "Live, Remix, Acoustic, Instrumental, Demo, Extended Mix, Reprise"
GENRES = "Pop, Rock, Hip-Hop, Electronic, Jazz, Country, Classical, Folk, Soul, Metal, Reggae"


def facts(draw: Draw) -> Facts:
    acts = draw.sized(draw.n // 6 + 5)
    soloists = full_names(draw.one(COUNTRIES), acts)
    bands = titles(acts, "The {adjective} {noun}s, {noun} {other}, {noun} and the {other}s, DJ {noun}")
    artists = {"artist": soloists.zip_with(pl.Series(acts.chance(0.5)), bands), "genre": acts.pick(GENRES)}
    return draw.rows(pl.DataFrame(artists), skew=0.6).to_dict() | {
        "song": titles(draw),
        "version": draw.sometimes(0.05, draw.pick(VERSIONS)),
        "guest": draw.sometimes(0.1, draw.pick(soloists)),
        "album": titles(draw),
        "track": draw.integers(1, 14),
        "seconds": draw.amounts(225, 0.25).cast(pl.Int64),
        "released": draw.dates(1965, 21_000),
        "label": draw.pick(titles(draw.sized(50), "{noun} Records, {adjective} Music")),
        "isrc": draw.codes("@@-@@#-##-#####"),
    }


def details(facts: pl.DataFrame, draw: Draw) -> Facts:
    return {
        "length": (facts["seconds"] * 10**9).cast(pl.Time),
        "milliseconds": facts["seconds"] * 1000 + draw.integers(0, 999),
        "edition": draw.sometimes(0.3, draw.pick("Remastered, Deluxe Edition, Explicit, Bonus Tracks")),
    }


ALBUM = "artist genre album released label isrc"

MUSIC = Domain(
    "music",
    facts,
    identity="song version artist",
    columns=(
        Column(
            "title song track_name",
            """{song} ({version}) | {song} (feat. {guest}) - {version} | {track} - {song} [{version}]
            | {song} ({version}) [{edition}] | {artist} - {song} {version}""",
        ),
        Column("artist performer", "{artist} | {artist} featuring {guest} | {artist:filed} | {artist:short}", NAME),
        Column("album release", "{album} | {album} ({edition}) | {album} ({released:%Y})"),
        Column("length duration time", "{length:%-M:%S} | {seconds} | {milliseconds} | {length:%H:%M:%S}", CHOICE),
        Column("released year date", "{released:%Y} | {released:%Y-%m-%d} | {released:%B %-d, %Y}", CHOICE),
        Column("track number", "{track}", CHOICE),
        Column("genre style", "{genre}", CHOICE),
        Column("label copyright", "{label} | (C) {released:%Y} {label}"),
        Column("isrc recording_code", "{isrc} | {isrc:squashed}", CODE),
    ),
    essential=2,
    relatives=(
        Variation(0.6, ALBUM, {"isrc": ending("##")}),
        Variation(0.12, f"{ALBUM} song guest", {"isrc": ending("##"), "version": one_of(VERSIONS)}),
        Variation(0.13, "artist genre song label", {"version": one_of(VERSIONS)}),
        Variation(0.15, "song"),  # a cover
    ),
    changes=(
        Variation(1, alters={"seconds": shifted(-3, 3)}),
        Variation(0.06, "album track released"),  # on a compilation
        Variation(0.15, alters={"released": shifted(-200, 400)}),
        Variation(0.15, "genre"),
        Variation(0.2, alters={"guest": unknown}),
    ),
    details=details,
)
