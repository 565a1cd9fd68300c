"""Survey tools' exports, and answers in words."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import eigenlens as el
from eigenlens.data.load import load
from eigenlens.errors import InputError
from tests.data.test_table_formats import write_workbook

STEPS = np.array(["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"])
NUMBERS = np.random.default_rng(0).integers(1, 6, (20, 3))
ITEMS = ["Q1", "Q2", "Q3"]
WORDING = ["I like the tea", "I like the cake", "I like the view"]


def answers(steps=STEPS, numbers=NUMBERS):
    return pd.DataFrame(np.array(steps)[numbers - 1], columns=ITEMS)


@pytest.mark.parametrize("header_rows", [1, 2, 3])
@pytest.mark.parametrize("words", [True, False])
def test_qualtrics_gives_its_items_and_their_wording(tmp_path, header_rows, words):
    rows = np.arange(20)
    table = pd.DataFrame({"StartDate": "2031-03-01 10:00:00", "Duration (in seconds)": rows**2 + 60})
    table = table.assign(ResponseId=[f"R_{row}" for row in rows], LocationLatitude=rows * 1.7)
    table[ITEMS] = answers() if words else NUMBERS
    header = [
        ["Start Date", "Duration (in seconds)", "Response ID", "Location Latitude", *WORDING],
        [f'{{"ImportId":"{name}"}}' for name in table],
    ]
    pd.concat([pd.DataFrame(header[: header_rows - 1], columns=table.columns), table]).to_csv(
        tmp_path / "a.csv", index=False
    )
    data = load(tmp_path / "a.csv")
    assert (data.feature_names.tolist(), data.row_ids[0]) == (ITEMS, "R_0")
    assert_array_equal(data.values, NUMBERS)
    if header_rows == 3:
        (tmp_path / "spaced.csv").write_text((tmp_path / "a.csv").read_text().replace("\n", "\n\n"))
        assert_array_equal(load(tmp_path / "spaced.csv").values, NUMBERS)
    if header_rows > 1:
        assert load(tmp_path / "a.csv", name_features_by="wording").feature_names.tolist() == WORDING


def test_surveymonkey_has_a_question_over_its_items(tmp_path):
    rows = [[7000 + 13 * row, *cells] for row, cells in enumerate(answers().to_numpy())]
    data = load(
        write_workbook(
            tmp_path / "a.xlsx",
            Sheet=[["Respondent ID", "Rate", None, "Q3"], [None, "tea", "cake", "Response"], *rows],
        )
    )
    assert data.feature_names.tolist() == ["Rate tea", "Rate cake", "Q3"]
    assert_array_equal(data.values, NUMBERS)


@pytest.mark.parametrize(
    "steps",
    [
        STEPS,
        ["Never", "Rarely", "Sometimes", "Often", "Always"],
        [
            "very dissatisfied",
            "somewhat dissatisfied",
            "neither satisfied nor dissatisfied",
            "somewhat satisfied",
            "very satisfied",
        ],
        [
            "Not at all important",
            "Slightly important",
            "Moderately important",
            "Very important",
            "Extremely important",
        ],
        ["Poor", "Fair", "Good", "Very good", "Excellent"],
        ["1 - Strongly disagree", "2", "3", "4", "5 - Strongly agree"],
        ["1 = Never", "2 = Rarely", "3 = Sometimes", "4 = Often", "5 = Always"],
    ],
)
def test_answers_become_numbers_in_an_order_that_is_shown(steps):
    data = load(answers(steps))
    assert_array_equal(data.values, NUMBERS)
    assert data.measures == "ratings" and " < ".join(steps) in data.notes[0].replace("\xa0", " ")
    assert_array_equal(load(answers(steps), answer_order=data.answer_scales).values, NUMBERS)


def test_a_step_that_nobody_chose_keeps_its_place_and_no_answer_is_missing():
    numbers = np.maximum(NUMBERS, 2)
    table = answers(numbers=numbers)
    table.loc[0, "Q1"], table.loc[1, "Q2"] = "Don't know", table.loc[1, "Q2"].upper()
    expected = numbers.astype(float)
    expected[0, 0] = np.nan
    assert_array_equal(load(table).values, expected)


def test_the_order_can_be_changed_or_given_for_unknown_words():
    assert_array_equal(load(answers(), answer_order=list(STEPS[::-1])).values, 6 - NUMBERS)
    own = ["icy", "cold", "mild", "warm", "hot"]
    assert_array_equal(load(answers(own), answer_order=own).values, NUMBERS)
    with pytest.raises(InputError, match="different answers"):
        load(answers(), answer_order=["Agree", "agree"])


def test_one_such_column_among_measurements_is_a_label():
    table = answers()[["Q1"]].assign(a=NUMBERS[:, 1] / 3, b=NUMBERS[:, 2] / 7)
    assert load(table).feature_names.tolist() == ["a", "b"]


def test_new_rows_are_numbered_by_the_scale_of_the_fit():
    result = el.fit(answers(), "pca", rank=2)
    np.testing.assert_allclose(result.transform(answers().iloc[:1]), result.scores[:1], atol=1e-9)


def test_a_mistyped_answer_is_missing_and_quoted():
    table = answers()
    table.loc[0, "Q1"], table.loc[1, "Q1"] = "Agre", table.loc[1, "Q1"] + "."
    data = load(table)
    assert_array_equal(data.values[:2, 0], [np.nan, NUMBERS[1, 0]])
    assert 'Answers that were read as missing: "Agre".' in data.notes
