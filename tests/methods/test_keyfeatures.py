from itertools import combinations

import numpy as np
import pandas as pd
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import eigenlens as el
from eigenlens.data.classics import lcd_digits
from eigenlens.methods.keyfeatures import decoder, signatures
from eigenlens.numerics import separating


def test_of_the_lcd_digits_six_pixels_split_evenly_and_four_suffice():
    result = el.fit(lcd_digits(), "keyfeatures")
    tables = result.tables
    even = tables["splitters"].index[tables["splitters"]["mean"] == 0.5]
    assert (
        set(even)
        == set(tables["splitters"].index[:6])
        == {"y1 x0", "y1 x4", "y2 x0", "y3 x2", "y5 x0", "y5 x4"}
    )
    assert set(tables["signature"].query("mean > 0.5").index) == {"y0 x2", "y0 x3", "y6 x1"}
    assert len(tables["selected"]) == 4 and "No smaller set" in result.notes[-1]
    assert sorted(tables["decoder"]["means"]) == list("0123456789")
    for code, digit in tables["decoder"]["means"].items():
        assert "".join(str(int(bit)) for bit in result.scores[int(digit)]) == code


def test_the_collisions_of_a_set_that_someone_picks():
    codes = decoder(el.fit(lcd_digits(), "keyfeatures"), ["y1 x0", "y1 x4", "y2 x0", "y3 x2"])
    assert codes.query("collides")["means"].to_dict() == {"0000": "3, 4", "1111": "8, 9"}


def confused(bits, classes):
    return ((bits[:, None] == bits).all(axis=2) & (classes[:, None] != classes)).sum()


@settings(derandomize=True, deadline=None, max_examples=80, database=None)
@given(st.integers(3, 22), st.integers(2, 10), st.integers(2, 30), st.integers(0, 10**6))
def test_the_search_finds_a_smallest_set_as_brute_force_does(rows, columns, kinds, seed):
    rng = np.random.default_rng(seed)
    bits, classes = (
        rng.random((rows, columns)) < rng.uniform(0.2, 0.6, columns),
        rng.integers(kinds, size=rows),
    )
    least = confused(bits, classes)
    assume(least < confused(bits[:, :0], classes))
    subsets = (each for size in range(columns + 1) for each in combinations(range(columns), size))
    smallest = next(each for each in subsets if confused(bits[:, each], classes) == least)
    found = separating.separate(bits, classes, lambda text: None)
    assert confused(bits[:, found.columns], classes) == least
    assert found.exact and found.lower_bound <= len(found.columns) == len(smallest)


def test_a_search_past_its_budget_says_that_it_was_greedy():
    X = (np.random.default_rng(0).random((300, 200)) < 0.3).astype(float)
    result = el.fit(X, "keyfeatures")
    assert len(np.unique(result.scores, axis=0)) == 300
    assert "greedy" in result.notes[-1] and "fewer than 9" in result.notes[-1]


def test_classes_continuous_columns_and_rows_that_nothing_separates():
    frame = pd.DataFrame(
        {
            "id": list("uvwxyz"),
            "size": [1.5, 2.5, 3.5, 10, 20, 30],
            "noise": [5.5, 1, 9, 2, 8, 3],
            "kind": list("aaabbb"),
        }
    )
    by_kind = el.fit(frame, "keyfeatures", label="kind")
    assert by_kind.tables["selected"]["on above"].round(6).to_dict() == {"size": 6.75}
    assert by_kind.tables["decoder"]["means"].to_dict() == {"0": "a", "1": "b"}
    assert signatures(by_kind, frame["kind"])["the most telling"].to_dict() == {"a": "", "b": "size"}
    assert '"u", "w", "x", "z"' in el.fit(frame, "keyfeatures").notes[-1]
