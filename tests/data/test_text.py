import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

from eigenlens.data.load import load
from eigenlens.data.preparation import Preparation, prepare
from eigenlens.data.words import phrases, words
from eigenlens.errors import InputError

DOCUMENTS = [
    "The solar system has eight planets, and planets have moons.",
    "A fire alarm system rang in the solar plant in 1999.",
    "Interest rates rose; the bank raised interest rates again.",
    "The bank of the river floods the plant.",
]


def corpus(documents=DOCUMENTS):
    return load(pd.DataFrame({"text": documents}), text_column="text")


def terms(**choices):
    return set(prepare(corpus(), Preparation(**choices)).feature_names)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Don't touch Ann’s CO2-meter!", "don't touch ann co2 meter"),
        ("बच्चे नदी के किनारे दौड़ते हैं।", "बच्चे नदी के किनारे दौड़ते हैं"),
        ("Gro\u0308ße ＡＢＣ ﬁsh co\u00adoperate İzmir", "größe abc fish cooperate izmir"),
        ("Привет, МИР", "привет мир"),
        ("我们喜欢音乐。Python很好", "我们 喜欢 音乐 python 很好"),
        ("東京のホテル", "東京 の ホテル"),
        ("แมวดื่มน้ำ", "แมว ดื่ม น้ำ"),
    ],
)
def test_words_of_any_script(text, expected):
    assert words(text) == expected.split()


def test_phrases_stop_at_punctuation():
    assert phrases("New York, old\ntown. End") == ["new york", "old town"]


def test_only_function_words_and_numbers_are_left_out():
    assert {"system", "fire", "interest", "eight"} <= terms()
    assert not {"the", "has", "a", "1999"} & terms()
    assert terms() - terms(stop_words=["Bank"], drop_columns=["solar"]) == {"bank", "solar"}


def test_frequency_bounds_and_phrases():
    assert terms(min_documents=2) == {"solar", "system", "bank", "plant"}
    assert terms(max_share=0.25) == terms() - terms(min_documents=2)
    added = terms(phrases=True) - terms()
    assert {"solar system", "interest rates"} <= added
    assert not {"the bank", "rose bank", "bank river"} & added
    with pytest.raises(InputError, match="fewer documents"):
        terms(min_documents=4)


def test_weights_agree_with_scikit_learn():
    result = prepare(corpus())
    reference = TfidfVectorizer(vocabulary=result.feature_names, sublinear_tf=True).fit_transform(DOCUMENTS)
    np.testing.assert_allclose(result.values.toarray(), reference.toarray())
    counts = prepare(corpus(), Preparation(weighting="counts"))
    assert counts.values[0, counts.feature_names.get_loc("planets")] == 2


def test_empty_documents_are_set_aside_and_counted():
    result = prepare(corpus(["", *DOCUMENTS, "and so it is", None]))
    assert result.rows.tolist() == [1, 2, 3, 4]
    assert "Set aside 3 documents" in result.notes[-1]


@pytest.mark.parametrize("choices", [{}, {"phrases": True}, {"weighting": "counts", "log": True}])
def test_new_documents_go_through_the_frozen_vocabulary(choices):
    result = prepare(corpus(), Preparation(**choices))
    new = result.recipe.apply(corpus([DOCUMENTS[2] + " Zebras.", "quite unheard words"])).toarray()
    np.testing.assert_allclose(new[0], result.values.toarray()[2])
    assert not new[1].any()
    with pytest.raises(InputError, match="made on text"):
        result.recipe.apply(load(np.eye(2)))


def test_hindi_in_a_table_has_whole_words(tmp_path):
    path = tmp_path / "hindi.csv"
    path.write_text("id,text\na,बच्चे नदी के किनारे दौड़ते हैं\nb,पक्षी नदी के ऊपर उड़ते हैं\n", "utf-8")
    assert set(prepare(load(path)).feature_names) == {"बच्चे", "किनारे", "दौड़ते", "पक्षी", "ऊपर", "उड़ते"}


def test_a_folder_of_files_is_labelled_by_subfolder(tmp_path):
    files = {
        "all/sky/10.txt": b"moons",
        "all/sky/2.txt": "café".encode("utf-16"),
        "all/sea/1.txt": b"",
        "all/sea/junk.txt": bytes(range(8)) * 20,
        "README.txt": b"about",
    }
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content)
    data = load(tmp_path)
    assert data.documents.tolist() == ["", "café", "moons"]
    assert data.annotations.folder.tolist() == ["sea", "sky", "sky"]
    assert all(part in " ".join(data.notes) for part in ("junk.txt", "README.txt", "1 empty document"))


def test_a_file_with_a_document_a_line(tmp_path):
    path = tmp_path / "lines.txt"
    path.write_bytes("\r\n".join([DOCUMENTS[0], "", *DOCUMENTS[1:]]).encode())
    data = load(path)
    assert (data.kind, data.metric, data.documents.tolist()) == ("text", "cosine", DOCUMENTS)
    assert data.row_ids.tolist() == ["1", "3", "4", "5"]


def test_text_without_words_is_refused():
    with pytest.raises(InputError, match="no words"):
        corpus(["!!", "?"])
