"""What the text of a cell can mean: a number under either decimal mark, a missing value, or a word."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from eigenlens.arrays import Array

MISSING = (
    *("", "NA", "N/A", "NaN", "NULL", "None", "nil", "missing", "unknown", "n.a.", "n.a", "n.d.", "ND"),
    *("k.A.", "<NA>", "NaT", "\\N", "?", ".", "..", "...", "…", "-", "--", "---", "–", "—"),
    *("#N/A", "#NA", "#NV", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"),
)
"""Spellings of "missing" in a column of numbers, in any letter case."""

_UNIT = r"(?:[%‰]|(?:US|R|A|C|NZ|HK)?\p{Sc}|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|SEK|NOK|DKK|PLN|kr\.?|zł|Kč)"
# Sign, then a unit before or after the digits, which leaves the sign and the digits.
_WITH_UNIT = rf"^([-+(]?) ?(?:{_UNIT} ?([-+(]?[\d.,' ]+?)|([\d.,' ]+?) ?{_UNIT})(\)?)$"


def _number_pattern(decimal: str, thousands: str) -> str:
    grouped = rf"[1-9]\d{{0,2}}(?:[{thousands}' ]\d{{3}})+|[1-9]\d?(?:[{thousands}]\d\d)+[{thousands}]\d{{3}}"
    return rf"^[-+]?(?:(?:\d+|{grouped})(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][-+]?\d+)?$"


@dataclass(frozen=True)
class Cells:
    """A block of cells, as arrays of rows x columns."""

    blank: Array
    missing: Array
    """Blank, or a spelling of "missing"."""
    point: Array
    """The value if the decimal mark is a point; NaN where the text is then no number."""
    comma: Array
    """The value if it is a comma."""
    padded: Array
    """Digits behind a leading zero, as in codes."""
    with_unit: Array

    @cached_property
    def number(self) -> Array:
        return ~np.isnan(self.point) | ~np.isnan(self.comma)

    @cached_property
    def word(self) -> Array:
        return ~self.number & ~self.missing

    @cached_property
    def ambiguous(self) -> Array:
        """Cells such as 1,234, which are a different number under each mark."""
        return (self.point < self.comma) | (self.point > self.comma)

    def __getitem__(self, key: object) -> "Cells":
        return Cells(*(getattr(self, name)[key] for name in self.__dataclass_fields__))

    def votes(self) -> tuple[Array, Array]:
        """For each column, how many cells make sense only with a decimal point, and only with a comma."""
        return (self.number & np.isnan(self.comma)).sum(0), (self.number & np.isnan(self.point)).sum(0)

    def decimal(self) -> str | None:
        """The decimal mark, if the columns of numbers leave no doubt of it."""
        numeric = self.number.sum(0) > self.word.sum(0)
        points, commas = (votes[numeric].sum() for votes in self.votes())
        return "." if points > 9 * commas else "," if commas > 9 * points else None

    def values(self, comma: Array | bool = False) -> Array:
        """The numbers. `comma` settles the ambiguous cells, for all columns or for each."""
        return np.where(np.isnan(self.point) | (self.ambiguous & comma), self.comma, self.point)


def scan_rows(rows: Sequence[Sequence[str]]) -> Cells:
    """Read rows of text, padding the short ones."""
    width = max(map(len, rows), default=0)
    flat = [cell for row in rows for cell in (*row, *[""] * (width - len(row)))]
    return scan(pa.array(flat, pa.large_string()), np.arange(len(flat)).reshape(len(rows), width))


def scan(text: pa.Array, places: Array) -> Cells:
    """Read many cells at once. `places` holds the position in `text` of each cell of the block."""
    encoded = pc.fill_null(text, "").dictionary_encode()
    text = pc.utf8_trim_whitespace(encoded.dictionary)
    missing = pc.is_in(pc.utf8_lower(text), pa.array([word.lower() for word in MISSING], text.type))
    bare, with_unit = _undecorated(text)
    distinct = Cells(
        blank=_flags(pc.equal(text, "")),
        missing=_flags(missing),
        point=_parse(bare, ".", ","),
        comma=_parse(bare, ",", "."),
        padded=_flags(pc.match_substring_regex(text, r"^0\d+$")),
        with_unit=with_unit,
    )
    return distinct[encoded.indices.to_numpy()[places]]


def _undecorated(text: pa.Array) -> tuple[pa.Array, Array]:
    """The text without units, typographic forms and accountants' signs, and where it had a unit."""
    decorated = pc.match_substring_regex(text, r"^\D{0,6}\p{Nd}.{0,40}$")
    decorated = pc.and_not(decorated, pc.match_substring_regex(text, r"^-?[\d.,]+$"))
    decorated = pc.or_(decorated, pc.match_substring_regex(text, r"(?i)^[-+]?inf(inity)?$"))
    # Normalising would turn 10² into 102.
    part = pc.utf8_normalize(pc.replace_substring_regex(text.filter(decorated), r"\p{No}", "?"), "NFKC")
    # A group has one digit in these replacements, so infinity becomes its sign and 1e999.
    for pattern, replacement in (("[−–]", "-"), ("’", "'"), (r"(?i)^([-+]?)inf(inity)?$", r"\11e999")):
        part = pc.replace_substring_regex(part, pattern, replacement)
    with_unit = np.zeros(len(text), dtype=bool)
    with_unit[_flags(decorated)] = _flags(pc.match_substring_regex(part, _WITH_UNIT))
    part = pc.replace_substring_regex(part, _WITH_UNIT, r"\1\2\3\4")
    part = pc.replace_substring_regex(part, r"^\(([\d.,' ]+)\)$|^([\d.,' ]+)-$", r"-\1\2")
    return pc.replace_with_mask(text, decorated, part), with_unit


def _parse(text: pa.Array, decimal: str, thousands: str) -> Array:
    valid = pc.match_substring_regex(text, _number_pattern(decimal, thousands))
    digits = text.filter(valid)
    for old, new in ((thousands, ""), ("'", ""), (" ", ""), (",", ".")):
        digits = pc.replace_substring(digits, old, new)
    values = np.full(len(text), np.nan)
    values[_flags(valid)] = digits.cast(pa.float64()).to_numpy()
    return values


def _flags(mask: pa.Array) -> Array:
    return mask.to_numpy(zero_copy_only=False)
