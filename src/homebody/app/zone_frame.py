"""Between a room's zones and where one recording shows them, through a moved camera or a bent lens."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import numpy as np

from homebody.calibration.fingerprint import compare_views
from homebody.core.distortion import Distortion
from homebody.core.view import transformed
from homebody.room import Zone
from homebody.study import Recording

DECIMALS = 4

_compare_views = lru_cache(maxsize=16)(compare_views)


@dataclass(frozen=True)
class ZoneFrame:
    """As `calibration.placing`, but both ways and corner for corner, so that a zone can be edited."""

    homography: np.ndarray | None
    distortion: Distortion | None
    suspended: bool  # the recording is not of the room file's view

    @classmethod
    def of(cls, recording: Recording) -> Self:
        views = recording.setup.room.view.fingerprint, recording.scene.fingerprint
        homography, suspended, _ = _compare_views(*views) if all(views) else (None, False, True)
        return cls(homography, recording.scene.distortion, suspended)

    def shown(self, zone: Zone) -> Zone:
        corners = np.array(zone.polygon)
        if self.homography is not None:
            corners = transformed(self.homography, corners)
        return self._with(zone, self.distortion.straighten(corners) if self.distortion else corners)

    def stored(self, zone: Zone) -> Zone:
        corners = self.distortion.bend(np.array(zone.polygon)) if self.distortion else np.array(zone.polygon)
        if self.homography is not None:
            corners = transformed(np.linalg.inv(self.homography), corners)
        return self._with(zone, corners)

    def _with(self, zone: Zone, corners: np.ndarray) -> Zone:
        if self.homography is None and self.distortion is None:
            return zone
        return zone.model_copy(update={"polygon": tuple(map(tuple, corners.round(DECIMALS).tolist()))})
