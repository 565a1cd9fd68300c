"""The rating scales that questionnaires use."""

Scale = tuple[str, ...]
"""The steps from low to high. Answers that share a step are joined by " = "."""

_DEGREES = (
    "extremely = completely = totally",
    "strongly = very",
    "",
    "moderately = mostly",
    "somewhat = fairly = rather = tend to",
    "slightly = a little",
)
_OPPOSITES = (
    ("disagree", "agree"),
    ("dissatisfied", "satisfied"),
    ("unsatisfied", "satisfied"),
    ("unlikely", "likely"),
    ("unimportant", "important"),
    ("inaccurate", "accurate"),
    ("uncomfortable", "comfortable"),
    ("unhappy", "happy"),
    ("difficult", "easy"),
    ("oppose", "support"),
    ("disapprove", "approve"),
    ("negative", "positive"),
)
_QUALITIES = (
    "important",
    "satisfied",
    "likely",
    "useful",
    "confident",
    "concerned",
    "familiar",
    "interested",
    "helpful",
)
_AMOUNTS = (
    "not at all = not",
    "not very = not so = slightly",
    "somewhat",
    "moderately = fairly",
    "quite = ",
    "very",
    "extremely",
)


def _graded(degrees: str, word: str) -> str:
    """Both "strongly agree" and "agree strongly"."""
    each = [degree.strip() for degree in degrees.split("=")]
    return " = ".join(
        dict.fromkeys(text.strip() for one in each for text in (f"{one} {word}", f"{word} {one}"))
    )


def _bipolar(low: str, high: str) -> Scale:
    neither = f"neither {high} nor {low} = neither {low} nor {high} = neither {high} or {low}"
    middle = f"{neither} = neutral = neither = undecided"
    return (
        *(_graded(each, low) for each in _DEGREES),
        middle,
        *(_graded(each, high) for each in _DEGREES[::-1]),
    )


BIPOLAR = tuple(_bipolar(*pair) for pair in _OPPOSITES)
SCALES: tuple[Scale, ...] = (
    *BIPOLAR,
    *(tuple(_graded(amount, word) for amount in _AMOUNTS) for word in _QUALITIES),
    (
        "never",
        "almost never = very rarely",
        "rarely = seldom",
        "occasionally",
        "sometimes",
        "about half the time",
        "fairly often",
        "often = frequently",
        "very often = usually = most of the time",
        "almost always",
        "always",
    ),
    (
        "not at all",
        "very little",
        "a little = a little bit = slightly",
        "somewhat",
        "moderately = a moderate amount",
        "quite a bit = a lot",
        "very = very much",
        "extremely = a great deal",
    ),
    ("not at all", "several days", "more than half the days", "nearly every day"),
    (
        "terrible = very poor = very bad",
        "poor = bad",
        "fair = average = neutral",
        "good",
        "very good",
        "excellent",
    ),
    (
        "stimme überhaupt nicht zu = stimme gar nicht zu",
        "stimme nicht zu",
        "stimme eher nicht zu",
        "teils/teils = weder noch = neutral",
        "stimme eher zu",
        "stimme zu",
        "stimme voll zu = stimme voll und ganz zu",
    ),
    (
        "pas du tout d'accord",
        "pas d'accord",
        "plutôt pas d'accord",
        "ni d'accord ni pas d'accord = neutre",
        "plutôt d'accord",
        "d'accord",
        "tout à fait d'accord",
    ),
    (
        "totalmente en desacuerdo = muy en desacuerdo",
        "en desacuerdo",
        "ni de acuerdo ni en desacuerdo = neutral",
        "de acuerdo",
        "totalmente de acuerdo = muy de acuerdo",
    ),
)
