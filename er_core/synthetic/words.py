"""Word lists, commonest first. The long ones are Faker's."""

import importlib
import random
from functools import cache

from er_core.synthetic.draw import listed


def _ranked(words: dict[str, float] | tuple[str, ...]) -> tuple[str, ...]:
    """By frequency where Faker knows it, and else in an arbitrary order that is not the alphabet's."""
    if isinstance(words, dict):
        return tuple(sorted(words, key=lambda word: -words[word]))
    return tuple(random.Random(0).sample(sorted(set(words)), len(set(words))))


@cache
def names(language: str, kind: str) -> tuple[str, ...]:
    """The "first_names_female", "first_names_male" or "last_names" of a language such as "de_DE"."""
    return _ranked(getattr(importlib.import_module(f"faker.providers.person.{language}").Provider, kind))


@cache
def english(*parts_of_speech: str) -> tuple[str, ...]:
    """Everyday words of these kinds: "noun", "adjective", "verb" or "adverb"."""
    words = importlib.import_module("faker.providers.lorem.en_US").Provider.parts_of_speech
    return _ranked(tuple(word for part in parts_of_speech for word in words[part] if len(word) > 2))


@cache
def jobs() -> tuple[str, ...]:
    return _ranked(tuple(importlib.import_module("faker.providers.job.en_US").Provider.jobs))


@cache
def prose() -> tuple[str, ...]:
    """The words of running text."""
    return (*listed("the, and, with, for, of, a, to, in, your, is, on, from"), *english("noun", "adjective", "verb"))


def _glossary(text: str) -> dict[str, str]:
    return dict(entry.split("=") for entry in listed(text))


NICKNAMES = _glossary(
    """Alexander=Alex, Alexandra=Sasha, Andrew=Andy, Anthony=Tony, Antonio=Toni, Barbara=Barb, Benjamin=Ben,
    Catherine=Kate, Charles=Chuck, Charlotte=Lottie, Christina=Tina, Christopher=Chris, Cornelis=Kees, Daniel=Dan,
    David=Dave, Deborah=Debbie, Dolores=Lola, Edward=Ted, Elisabeth=Lisa, Elizabeth=Liz, Francisco=Paco, Gregory=Greg,
    Giovanni=Gianni, Giuseppe=Beppe, Henry=Harry, Jacob=Jake, James=Jim, Jeffrey=Jeff, Jennifer=Jen, Jessica=Jess,
    Johannes=Hans, John=Jack, Jonathan=Jon, José=Pepe, Joseph=Joe, Joshua=Josh, Katherine=Kathy, Kenneth=Ken,
    Kimberly=Kim, Margaret=Peggy, Mary=Molly, Matthew=Matt, Melissa=Mel, Michael=Mike, Michelle=Shelly, Nicholas=Nick,
    Patricia=Trish, Patrick=Pat, Peter=Pete, Rebecca=Becky, Richard=Dick, Robert=Bob, Ronald=Ron, Samantha=Sam,
    Samuel=Sam, Sarah=Sally, Stephanie=Steph, Stephen=Steve, Steven=Steve, Susan=Sue, Thomas=Tom, Timothy=Tim,
    Victoria=Vicky, William=Bill"""
)
ABBREVIATIONS = _glossary(
    """Street=St, Road=Rd, Avenue=Ave, Lane=Ln, Drive=Dr, Boulevard=Blvd, Court=Ct, Place=Pl, Close=Cl, Gardens=Gdns,
    North=N, South=S, East=E, West=W, Apartment=Apt, Suite=Ste, Floor=Fl, Straße=Str., Calle=C/, Avenida=Av., Rua=R.,
    Piazza=P.za, Corso=C.so, Limited=Ltd, Incorporated=Inc., Corporation=Corp., Company=Co., Private=Pvt, and=&,
    Aktiengesellschaft=AG, Aktiebolag=AB, Limitada=Ltda, International=Intl, Services=Svcs, Manufacturing=Mfg,
    Management=Mgmt, Technologies=Tech, Associates=Assoc, Brothers=Bros, Group=Grp, Holdings=Hldgs, Engineering=Eng,
    Industries=Ind, Restaurant=Rest., Journal=J., Proceedings=Proc., Conference=Conf., Transactions=Trans.,
    Symposium=Symp., Review=Rev., Annals=Ann., Payment=Pmt, Invoice=Inv, Transfer=Tfr, Subscription=Subs"""
)
