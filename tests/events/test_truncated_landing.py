"""The dwell time of `on_floor` where a recording ends during a fall."""

from pathlib import Path

import pytest

from tests.scripted import Stage, between, clock, observe, spans


@pytest.mark.parametrize(
    ("start_s", "dropped", "expected"),
    [(4.8, 0.95, [(4.8, 5.0)]), (4.8, 0.0, []), (2.0, 0.95, [])],
    ids=["fall at the end", "no descent", "not at the end"],
)
def test_brief_floor_level_counts_only_in_a_truncated_fall(
    monkeypatch: pytest.MonkeyPatch,
    tmp_path: Path,
    start_s: float,
    dropped: float,
    expected: list[tuple[float, float]],
) -> None:
    times_s = clock(5)
    landed = between(times_s, start_s, start_s + 0.2)
    observations = observe(times_s, {"floor_level": 0.95 * landed, "dropped": dropped * landed})
    assert spans(Stage(monkeypatch, tmp_path).events(observations), "on_floor") == expected
