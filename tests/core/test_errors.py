import pytest

from homebody.core.errors import suggest


@pytest.mark.parametrize(("typed", "nearest"), [("hnad", "hand"), ("Heed", "head"), ("foot", "feet")])
def test_the_nearest_name_is_offered(typed, nearest):
    assert suggest(typed, ["feet", "hips", "hand", "head"]).endswith(f"'{nearest}'")


def test_nothing_is_offered_from_no_names():
    assert suggest("hand", []) == ""
