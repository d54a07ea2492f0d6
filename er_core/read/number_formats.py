"""A spreadsheet's numbers and times as their formats show them, with no digit rounded away.

Only formats that change what a value says are applied: masks such as `00000` or `000-00-0000`, percentages and times.
Currency signs, thousands separators and rounding are not, and dates are always written as in ISO 8601.
"""

import re
from collections.abc import Callable
from decimal import Decimal
from functools import partial

_TOKEN = re.compile(r'"[^"]*"|\\.|[_*].|\[[^\]]*\]|.', re.DOTALL)
_PLACEHOLDERS = ("0", "#", "?")

Shown = Callable[[float], str | None]


def decimal_text(number: float) -> str:
    """The shortest text that gives the number back, with no exponent unless the number is tiny."""
    return repr(number) if 0 < abs(number) < 1e-9 else format(Decimal(repr(number)).normalize(), "f")


def is_time(code: str) -> bool:
    """Whether the format shows a time of day or a duration, and no date."""
    letters = _symbols(_sections(code)[0])
    return bool(re.search(r"[hs]|\[m+\]", letters)) and not re.search(r"[yd]|general", letters)


def formatter(code: str) -> Shown | None:
    """What writes a cell's number in this format, or None if it is best left plain. It may decline with None."""
    sections = _sections(code)
    symbols = _symbols(sections[0])
    if is_time(code):
        return partial(_time, symbols)
    if "%" in symbols:
        return lambda number: f"{(Decimal(f'{number:.15g}') * 100).normalize():f}%"
    conditional = any(re.fullmatch(r"\[<=?\d+\]", token) for token in sections[0])
    masks = sections if conditional else sections[:1]
    return partial(_masked, masks) if all(map(_is_mask, masks)) else None


def _sections(code: str) -> list[list[str]]:
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(code):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    return sections


def _symbols(tokens: list[str]) -> str:
    """The format less its literal text, colours and conditions."""
    return "".join(token for token in tokens if len(token) == 1 or re.fullmatch(r"(?i)\[[hms]+\]", token)).lower()


def _literal(token: str) -> str:
    return token.strip('"') if token[0] == '"' else token[1:] if token[0] == "\\" else token * (len(token) == 1)


def _is_mask(tokens: list[str]) -> bool:
    """Whether the format pads a whole number with zeros, or puts marks between its digits."""
    if re.search(r"[,.e/ymd@]", _symbols(tokens)):
        return False
    outline = "".join("9" if token in _PLACEHOLDERS else "-" * bool(_literal(token)) for token in tokens)
    thousands = re.fullmatch(r"-*9{1,3}(?:-999)+-*", outline) and tokens.count("0") == 1
    return tokens.count("0") > 1 or bool(re.search("9-+9", outline) and not thousands)


def _masked(sections: list[list[str]], number: float) -> str | None:
    if number < 0 or not number.is_integer():
        return None
    tokens = next((tokens for tokens in sections if _applies(tokens, number)), sections[-1])
    digits, first = list(str(int(number))), min(tokens.index(mark) for mark in _PLACEHOLDERS if mark in tokens)
    shown = []
    for place, token in reversed(list(enumerate(tokens))):
        if token not in _PLACEHOLDERS:
            shown.append(_literal(token))
        elif place == first and digits:
            shown.append("".join(digits))
        else:
            shown.append(digits.pop() if digits else "0" * (token == "0"))
    return "".join(reversed(shown)).strip()


def _applies(tokens: list[str], number: float) -> bool:
    limits = filter(None, (re.fullmatch(r"\[<(=?)(\d+)\]", token) for token in tokens))
    return all(number < int(limit[2]) + bool(limit[1]) for limit in limits)


def _time(symbols: str, days: float) -> str | None:
    """A cell that also holds a date keeps it, unless the format counts elapsed time."""
    if days < 0 or (days >= 1 and "[" not in symbols):
        return None
    seconds, milliseconds = divmod(round(days * 86_400_000), 1000)
    text = f"{seconds // 3600:02}:{seconds // 60 % 60:02}"
    if "s" in symbols or seconds % 60 or milliseconds:
        text += f":{seconds % 60:02}"
    return text + f".{milliseconds:03}" * bool(milliseconds)
