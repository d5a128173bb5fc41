import pandas as pd
import pytest

from homebody.study.spreadsheet import write_csv


@pytest.mark.parametrize(
    ("text", "cell"),
    [
        ("=1+1", "'=1+1"),
        ("+33", "'+33"),
        ("-a", "'-a"),
        ("@sum", "'@sum"),
        (" =1", "' =1"),
        ("a;=1", "a;'=1"),
        ('fall-01, "b"', 'fall-01, "b"'),
    ],
)
def test_text_is_never_a_formula_and_numbers_stay_numbers(tmp_path, text, cell):
    write_csv(tmp_path / "t.csv", pd.DataFrame({"name": [text], "x": [-1.23456]}))
    assert pd.read_csv(tmp_path / "t.csv").to_dict("records") == [{"name": cell, "x": -1.235}]


@pytest.mark.parametrize(("text", "start"), [("Zoé", b"\xef\xbb\xbfname"), ("Zoe", b"name")])
def test_the_byte_order_mark_comes_only_with_accents(tmp_path, text, start):
    write_csv(tmp_path / "t.csv", pd.DataFrame({"name": [text]}))
    assert (tmp_path / "t.csv").read_bytes().startswith(start)
