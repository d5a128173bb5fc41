from types import SimpleNamespace

import numpy as np
import pytest

import homebody
from homebody.core.frame import Frame
from homebody.people.colour import ColourPersonDetector
from homebody.pipeline import perceive
from homebody.pipeline.detector_finds import Spotter
from tests.colour_rooms import GINGER, GREEN, KeyedDetector, between, draw, lying, standing
from tests.videos import write_video


def cat_at(x):
    return (x - 0.1, 0.75, x + 0.1, 0.87), GINGER


def watch(scene, duration_s):
    """Yields each time, with the finder and what it found."""
    finder = ColourPersonDetector(KeyedDetector(), [Frame(0, 0, draw([]))])
    for index in range(round(duration_s * 10)):
        frame = Frame(index / 10, index, draw(scene(index / 10), index=index))
        yield frame, finder, finder.update(frame)


def test_a_cat_on_the_floor_is_a_pet_and_an_adult_there_is_on_the_floor(tmp_path, monkeypatch):
    def scene(time_s):
        if time_s < 9:  # it comes, rests long enough to join the background, and goes
            return [between(cat_at(-0.15), cat_at(0.5), (min(time_s, 2) + 2 * max(time_s - 7, 0) * -0.6) / 2)]
        return (
            [between(standing(-0.1), standing(0.5), (time_s - 9) / 2)]
            if time_s < 12
            else [between(standing(0.5), lying(0.5), time_s - 12)]
        )

    monkeypatch.setattr(perceive, "load_detector", lambda _: KeyedDetector())
    write_video(tmp_path / "floor.mp4", [draw(scene(index / 10), index=index) for index in range(170)])
    (tmp_path / "pet.pl").write_text(
        "about :- spotted(pet). query(about). down(P) :- on_floor(P). query(down(P))."
    )
    study = homebody.analyze(
        tmp_path / "floor.mp4", tmp_path / "study", rules=tmp_path / "pet.pl", pose=False
    )
    events = study.events.set_index("activity")
    assert list(events.loc["about", ["start_s", "end_s"]]) == pytest.approx([1.5, 9], abs=1)
    assert list(events.loc["down", ["start_s", "end_s"]]) == pytest.approx([13, 17], abs=1)
    assert set(study.events.person.dropna()) == {1}


@pytest.mark.parametrize(
    ("colour", "stays"), [(GREEN, False), (standing(0)[1], True)], ids=["guessed", "seen"]
)
def test_a_users_pet_detector_overrules_a_guess_but_not_the_neural_detector(colour, stays):
    for frame, finder, people in watch(lambda time_s: [standing(-0.1 + 0.15 * time_s, colour)], 6):
        if frame.index == 45:
            ((x0, y0, x1, _),) = [person.box for person in people]
            finder.learn_of_pets(np.array([[x0, y0, x1, y0 + 0.25]]), np.array([0.99]))
    assert any(person.score > 0.5 for person in people) == stays


def test_a_span_begins_with_the_look_that_still_held_and_older_ones_are_forgotten():
    seen = SimpleNamespace(boxes=np.zeros((1, 4)), scores=[0.9], kinds=[1])
    spotter = Spotter({}, SimpleNamespace(pets=lambda: seen, learn_of_pets=print))
    for second in range(10):
        seen.boxes = np.full((1, 4), min(second, 4) / 10)  # it stops at 4 s
        spotter.update(Frame(second, second, draw([])))
    assert list(spotter.table(2.5, 9).time_s) == [0, 0.5, 1.5]
    spotter.forget(8)
    assert spotter.table(0, 10)[["time_s", "kind", "x0"]].to_numpy().tolist() == [[4, "cat", 0.4]]
