"""The numbers of a text, in a form that is the same in every script and with every separator."""

import re
import unicodedata

_DIGIT = re.compile(r"\d")
_NUMBER = re.compile(
    r"""(?=\d) (?:
        (?P<grouped> (?!0)\d{1,3} (?: [,.\u00a0\u202f ]\d{3} )+ (?!\d) )  (?: [.,](?P<cents>\d{1,2})(?!\d) )?
      | (?<![,(\[{]) (?P<before_comma>\d+) , (?P<after_comma>\d{1,2}) (?![\d)\]}]|,\d)
      | (?P<whole>\d+) (?: \.(?P<fraction>\d+) )? (?P<myriads>\s?[万萬만])? )""",
    re.VERBOSE,
)

_ONE_TO_NINETEEN = (
    "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth"
_ADDENDS = {
    **dict(zip(_ONE_TO_NINETEEN.split(), range(1, 20), strict=True)),
    **dict(zip(_TENS.split(), range(20, 100, 10), strict=True)),
    **dict(zip("一二三四五六七八九两", [*range(1, 10), 2], strict=True)),
}
_FACTORS = {"hundred": 100, "thousand": 1000, "十": 10}
_HINTS = {
    **dict(zip(_ORDINALS.split(), range(1, 11), strict=True)),
    "twice": 2,
    "double": 2,
    "half": 2,
    "thrice": 3,
    "triple": 3,
    "quarter": 4,
    "dozen": 12,
}
_WORD = re.compile(r"[a-z]+|[^\s-]")
_AND_WITHIN_A_NUMBER = re.compile(r"(hundred|thousand) and (?![a-z-]+ \1)")  # unlike "one hundred and two hundred"


def numbers_in_digits(text: str) -> set[str]:
    """Return the numbers that are written in digits, without 0 and 1, which rewordings turn into "no" and "a"."""
    if not _DIGIT.search(text):  # which is far quicker to tell
        return set()
    numbers = set()
    for number in _NUMBER.finditer(text):
        whole = _ascii_digits(number["grouped"] or number["before_comma"] or number["whole"]).lstrip("0")
        fraction = _ascii_digits(number["cents"] or number["after_comma"] or number["fraction"] or "")
        if number["myriads"]:
            whole, fraction = whole + fraction[:4].ljust(4, "0"), fraction[4:]
        numbers.add(f"{whole}.{fraction}".rstrip("0").rstrip("."))
    return numbers - {"", "1"}


def numbers_in_words(text: str) -> set[str]:
    """Return the numbers that are spelled in English, such as "two hundred fifty-six", and small ones in Chinese."""
    numbers = set()
    value, room = 0, 0  # A word adds to the number so far if it is less than `room`.
    for word in _WORD.findall(_AND_WITHIN_A_NUMBER.sub(r"\1 ", text.lower())):
        if word in _FACTORS:
            room = _FACTORS[word]
            value += (value % room or 1) * room - value % room
            continue
        addend = _ADDENDS.get(word, 0)
        if not 0 < addend < room:
            numbers.update([value, _HINTS.get(word, 0)])
            value = 0
        value += addend
        room = 10 if addend >= 20 else 0
    return {str(number) for number in (*numbers, value) if number > 1}


def _ascii_digits(text: str) -> str:
    return "".join(str(unicodedata.decimal(character)) for character in text if character.isdecimal())
