"""Strings at the edge of each format, and random regular expressions with strings that match."""

from dataclasses import dataclass

from .dice import Dice

UUID = "123e4567-e89b-{}2d3-a456-426614174000"
# The first of each is valid, and the others are close.
FORMATS = {
    "bsonobjectid": ["507f1f77bcf86cd799439011", "507F1F77BCF86CD799439011"],
    "uri": ["https://example.com/a?b=c#d", "/a/b", "a/b", "mailto:a@b", "http://[::1]:80", "*"],
    "email": ["ann@example.com", "Ann <ann@example.com>", "a@b", '"a b"@c.d', "a..b@c.d"],
    "hostname": ["web.example.com", "web", "a-b.c1", "1.2.3.4", "bücher.example", "a" * 64],
    "ipv4": ["10.0.0.1", "010.0.0.1", "255.255.255.255", "::ffff:1.2.3.4", "1.2.3"],
    "ipv6": ["2001:db8::1", "::", "::ffff:1.2.3.4", "fe80::1%eth0", "1:2:3:4:5:6:7:8"],
    "cidr": ["10.0.0.0/8", "10.0.0.1/32", "2001:db8::/32", "010.0.0.0/08", "::/129"],
    "mac": ["00:1a:2b:3c:4d:5e", "00-1A-2B-3C-4D-5E", "001a.2b3c.4d5e", "00:1a:2b:3c:4d:5e:6f:70"],
    "uuid": [UUID.format(1), UUID.format(1).replace("-", ""), UUID.format(4).upper()],
    "uuid3": [UUID.format(3), UUID.format(4)],
    "uuid4": [UUID.format(4), UUID.format(4).replace("a456", "c456")],
    "uuid5": [UUID.format(5), UUID.format(5).replace("-", "")],
    "isbn": ["0321751043", "978-0321751041", "0 321 75104 3"],
    "isbn10": ["0321751043", "080442957X", "0-321-75104-3"],
    "isbn13": ["9780321751041", "978-0-321-75104-1"],
    "creditcard": ["4111111111111111", "4111 1111 1111 1111", "378282246310005"],
    "ssn": ["123-45-6789", "123 45 6789", "123456789"],
    "hexcolor": ["#ff00aa", "F0A", "#f0a8"],
    "rgbcolor": ["rgb(255,0,10)", "rgb( 1 , 2 , 3 )", "rgb(256,0,0)"],
    "byte": ["aGVsbG8=", "aGk=", "YQ==", "YQ", "", "a-_b"],
    "password": ["anything"],
    "date": ["2024-02-29", "2023-02-29", "0000-01-01", "2024-1-5"],
    "duration": ["1h30m", "1d", "2 weeks", "1.5s", "-3ms", "0", "5", "P1D", "3 µs"],
    "date-time": ["2024-02-29T12:30:00Z", "2024-01-05t01:02:03.5+02:00", "2024-01-05T23:59:60Z"],
    "datetime": ["2024-02-29T12:30:00Z", "2024-01-05T12:30:00", "2024-01-05"],
    "k8s-short-name": ["web-1", "Web", "a.b"],
    "k8s-long-name": ["web.example.com", "a..b"],
    "unheard-of": ["anything"],
}
# Each with texts that it matches, or would in another dialect.
ATOMS = {
    "a": "a",
    "[a-z]": "akz",
    "[^0-9]": "a-é",
    ".": "a.é",
    r"\d": "0177٣",
    r"\w": "aZ_9é",
    r"\s": "  \t\v",
    r"\S": "aé",
    r"\W": "-é",
    r"[\d.-]": "1.-",
    r"[^\W_]": "a1",
    r"\.": ".",
    r"\-": "-",
    r"\/": "/",
    r"\_": "_",
    r"\<": "<",
    r"\x41": "A",
    r"\101": "A",
    r"\x{e9}": "é",
    r"\pL": "aéж",
    r"\p{Greek}": "α",
    r"\p{^Lu}": "a1",
    "[[:alpha:]]": "aZ",
    "[[:^digit:]]": "aé",
    "[[]": "[",
    "[]a]": "]a",
    "[a&&b]": "a&b",
    "[+--]": "+,-",
    "[a~~]": "a~",
    "(?i:k)": "kK",
    "(a|b)": "ab",
    r"(?:\Q+\E)": "+",
    "(?:{)": "{",
    "}": "}",
    r"(?:\bx)": "x",
    "(?s:.)": "a\n",
}
REPEATS = {"?": (0, 1), "*": (0, 3), "+": (1, 3), "+?": (1, 2), "{2}": (2, 2), "{1,3}": (1, 3)}


@dataclass(frozen=True)
class Pattern:
    text: str
    examples: list[str]


def pattern(dice: Dice) -> Pattern:
    parts = [
        (atom, dice.choice(list(REPEATS)) if dice.chance(0.5) else "")
        for atom in dice.some(list(ATOMS), 1, 3)
    ]

    def example() -> str:
        counts = [(atom, dice.randint(*REPEATS.get(repeat, (1, 1)))) for atom, repeat in parts]
        return "".join(dice.choice(ATOMS[atom]) for atom, count in counts for _ in range(count))

    start = dice.choice(["^", "^", "^", "", r"\A", "(?i)^", "(?m)^"])
    end = dice.choice(["$", "$", "$", "", r"\z"])
    body = "".join(atom + repeat for atom, repeat in parts)
    return Pattern(start + body + end, [example() for _ in range(4)])
