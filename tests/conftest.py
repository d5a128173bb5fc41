import os
from pathlib import Path

import pytest

from homebody.core.errors import HomebodyError
from homebody.detectors.loading import load_detector

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def data():
    """The folder of public data sets, which the repository may not hold."""
    if not DATA.is_dir():
        pytest.skip(f"the public data sets are not at {DATA}")
    return DATA


def downloaded(fetch):
    try:
        return fetch()
    except HomebodyError as error:
        if os.environ.get("CI"):
            raise
        pytest.skip(str(error))


@pytest.fixture(scope="session")
def detr():
    """The default neural detector, which is downloaded on first use."""
    return downloaded(lambda: load_detector(None))


@pytest.fixture(scope="session")
def dino():
    """The file of DINOv2's weights, likewise."""
    from homebody.networks.dino import WEIGHTS

    return downloaded(WEIGHTS.fetch)


@pytest.fixture(scope="session")
def appearance_model():
    """The default appearance model, likewise."""
    from homebody.detectors.appearance import load_appearance_model

    return downloaded(lambda: load_appearance_model(None))
