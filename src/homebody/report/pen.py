"""Labels and zones on a picture."""

import cv2
import numpy as np

from homebody.report.activities import activity_colour

TEXT_SHARE = 1 / 45  # of the picture's longer side
TEXT_WEIGHT = 500
PADDING = 3  # pixels around text
WHITE, CHARCOAL = "#ffffff", "#1b2330"


class Pen:
    """For pictures of one size."""

    def __init__(self, size: tuple[int, int]) -> None:
        self._size, self._font = size, cv2.FontFace("sans")
        self._text_height = round(max(size) * TEXT_SHARE)
        self.line_height = self._text_height + 2 * PADDING

    def zone(self, picture: np.ndarray, name: str, polygon: np.ndarray, colour: str | None = None) -> None:
        """`polygon` is in picture units."""
        corners, colour = (
            np.rint(polygon * self._size).astype(np.int32),
            colour or activity_colour(f"in_{name}"),
        )
        for ink, width in ((WHITE if colour == CHARCOAL else CHARCOAL, 4), (colour, 2)):
            cv2.polylines(picture, [corners], True, rgb(ink), width, cv2.LINE_AA)
        self.labels(picture, [(name, colour)], corners[np.argmin(corners.sum(axis=1))])

    def labels(self, picture: np.ndarray, lines: list[tuple[str, str]], corner: np.ndarray) -> None:
        """Lines of text on coloured ground, from `corner` down, moved as needed to stay in the picture."""
        top = max(0, min(int(corner[1]), self._size[1] - len(lines) * self.line_height))
        for text, colour in lines:
            extent = cv2.getTextSize((0, 0), text, (0, 0), self._font, self._text_height, TEXT_WEIGHT)
            width = extent[2] + 2 * PADDING
            left = max(0, min(int(corner[0]), self._size[0] - width))
            cv2.rectangle(picture, (left, top, width, self.line_height), rgb(colour), cv2.FILLED)
            baseline = (left + PADDING, top + self._text_height)
            cv2.putText(picture, text, baseline, rgb(WHITE), self._font, self._text_height, TEXT_WEIGHT)
            top += self.line_height


def rgb(colour: str) -> tuple[int, ...]:
    return tuple(bytes.fromhex(colour.removeprefix("#")))
