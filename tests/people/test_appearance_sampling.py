import numpy as np

from homebody.core.frame import Frame
from homebody.people.appearance_sampling import AppearanceSchedule, Priority
from tests.colour_rooms import between, draw, lying, standing

STANDING = np.eye(7)[0]


def list_samples(get_person, duration_s):
    """Return the time and priority of each sample, if every one that is due is taken."""
    schedule, samples, frame_count = AppearanceSchedule(), [], round(duration_s * 10)
    for index in range(frame_count):
        person = get_person(index / 10)
        frame = Frame(index / 10, index, draw([person], index=index), is_last=index == frame_count - 1)
        if priority := schedule.compute_priority(frame, np.array(person[0])):
            schedule.record_sample(frame, np.array(person[0]), STANDING)
            samples.append((frame.time_s, priority))
    return samples


def test_an_unchanged_crop_is_sampled_once():
    assert list_samples(lambda time_s: standing(0.5), 70) == [(0.3, Priority.DUE)]


def test_a_body_that_comes_down_is_sampled_urgently_once_it_settles():
    samples = list_samples(lambda time_s: between(standing(0.5), lying(0.5), time_s - 2), 6)
    assert samples[-1][1] is Priority.URGENT and 2.7 <= samples[-1][0] <= 3.4


def test_the_last_frame_is_sampled_if_the_shape_has_changed():
    samples = list_samples(lambda time_s: between(standing(0.5), lying(0.5), time_s - 2), 2.4)
    assert samples[-1] == (2.3, Priority.URGENT)
