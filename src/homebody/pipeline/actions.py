"""Looking for taught actions in a recording whose people are already tracked."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import pandas as pd

from homebody.actions.crops import Channel
from homebody.actions.glimpses import MAX_SIDES, RATE_HZ
from homebody.actions.model import ActionModel
from homebody.core.errors import InputError
from homebody.core.frame import Frame
from homebody.core.observations import DOING, Observations
from homebody.sources import Source


def action_names(model: Path) -> tuple[str, ...]:
    return ActionModel.load(model).names


def check_suits(source: Source, model: Path) -> None:
    """Before the recording is perceived, which would be work in vain."""
    if not has_channel(source, channel := ActionModel.load(model).channel):
        raise InputError(source.paths[0], f"has no {channel}, and {model.name} was taught on {channel}")


def recognise(
    source: Source, observations: Observations, model: Path, progress: Callable[[float], None]
) -> Observations:
    """With a column of `people` for each of the model's actions."""
    taught, people = ActionModel.load(model), observations.people
    probabilities = taught.recognise(read_again(source, taught.channel, progress), observations)
    doing = pd.DataFrame(probabilities, people.index, [DOING + name for name in taught.names])
    return replace(observations, people=pd.concat([people, doing], axis=1))


def has_channel(source: Source, channel: Channel) -> bool:
    return source.has_depth if channel == "depth" else source.has_colour


def read_again(source: Source, channel: Channel, progress: Callable[[float], None]) -> Iterator[Frame]:
    for frame in source.frames(RATE_HZ, MAX_SIDES[channel]):
        progress(frame.time_s)
        yield frame
