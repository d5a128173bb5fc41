"""The order and colour of activities, the same in the report, the overlay and the terminal."""

import zlib

UNOBSERVED = "unobserved"
URGENT = ("on_floor", "fall")

# Mid-tones, which stand out on a light page, a dark page and a video alike. Red is kept for the urgent.
_COLOURS = {
    "present": "#8b98a9",
    "standing": "#4c8dd8",
    "walking": "#25a9b8",
    "sitting": "#4fa768",
    "bending": "#cf9f25",
    "lying": "#9270d6",
    "on_floor": "#ea7a2e",
    "fall": "#e0434f",
}
_OTHER_COLOURS = ("#c964b4", "#6873e0", "#8a9c2c", "#b57d52", "#2aa58a", "#d4748f", "#5f9fbf", "#a688b8")
_TASK_COLOURS = {"drink": "#6873e0", "payment": "#8a9c2c", "phone": "#c964b4", "pill_box": "#b57d52"}
_UNOBSERVED_COLOUR = "#9a9a9a"


def activity_rank(activity: str) -> tuple[int, str]:
    """The body first, then zones, then daily activities, and last the time that was not seen."""
    if activity in _COLOURS:
        return list(_COLOURS).index(activity), activity
    group = 2 if activity == UNOBSERVED else 0 if activity.startswith("in_") else 1
    return len(_COLOURS) + group, activity


def activity_colour(activity: str) -> str:
    if activity == UNOBSERVED:
        return _UNOBSERVED_COLOUR
    named = _COLOURS.get(activity) or _TASK_COLOURS.get(activity)
    return named or _OTHER_COLOURS[zlib.crc32(activity.encode()) % len(_OTHER_COLOURS)]


def person_colour(person: int) -> str:
    colours = ("#4c8dd8", "#ea7a2e", "#2aa58a", "#c964b4", "#cf9f25", "#9270d6", "#8a9c2c", "#b57d52")
    return colours[(person - 1) % len(colours)]
