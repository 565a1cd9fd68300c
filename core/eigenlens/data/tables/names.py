"""What the name of a column says about it."""

import re

_ID = re.compile(
    r"(?i:(^|[\W_])(id|uuid|guid|identifier|barcode)$|^id[\W_])|[a-z](Id|ID)$"
    r"|^(?i:(row|sample|subject|patient|user|customer)id|row[\W_]?names?)$"
)
_CODE = re.compile(
    r"(?i)(^|[\W_])(code|zip|zipcode|postcode|fips|isbn)$|^iso[\W_]"
    r"|^(sample|subject|patient|participant|respondent|case|record)([\W_]*(no|nr|num|number)\.?)?$"
)
_COUNTER = re.compile(
    r"(?i)(#|№|no\.?|nr\.?|index|idx|obs|unnamed: \d+|level_0"
    r"|(row|line|serial|sl?|sr)[\W_]*(no\.?|num|number|names)?)$"
)
_CLASS = re.compile(
    r"(?i)(.*[\W_])?(labels?|class|target|cluster|species|category|group|type|digit|outcome|diagnosis|batch"
    r"|cultivar|gender|sex)"
    r"([\W_]*(id|no|code|label))?$"
)
_DATE = re.compile(r"(?i)(^|[\W_])(date|day|datum|fecha|datetime|timestamp|time|dob)($|[\W_])|_at$")
_YEAR = re.compile(r"(?i)(year|yr|jahr|année|año|ano)$")


def names_id(name: str) -> bool:
    return bool(_ID.search(name))


def names_code(name: str) -> bool:
    """Whether whole numbers under this name identify something and measure nothing."""
    return names_id(name) or bool(_CODE.search(name))


def names_counter(name: str) -> bool:
    return bool(_COUNTER.match(name))


def names_class(name: str) -> bool:
    return bool(_CLASS.match(name))


def names_date(name: str) -> bool:
    return bool(_DATE.search(name))


def names_year(name: str) -> bool:
    return bool(_YEAR.match(name))
