"""Numbers as people read them."""


def format_duration(seconds: float) -> str:
    """`4.2 s`, `3 min 05 s` or `2 h 10 min`."""
    if round(seconds, 1) < 60:
        return f"{seconds:.1f} s"
    if round(seconds) < 3600:
        return "{} min {:02} s".format(*divmod(round(seconds), 60))
    return "{} h {:02} min".format(*divmod(round(seconds / 60), 60))


def format_clock(seconds: float, tenths: bool = True) -> str:
    """A time from the start of the recording, as a video player shows it: `0:04.2` or `1:03:05.0`."""
    whole, tenth = divmod(round(seconds * 10), 10)
    minutes, second = divmod(whole, 60)
    hours, minute = divmod(minutes, 60)
    clock = f"{hours}:{minute:02}:{second:02}" if hours else f"{minute}:{second:02}"
    return f"{clock}.{tenth}" if tenths else clock


def format_range(low_s: float | None, high_s: float | None) -> str:
    """`3.8 s to 4.6 s`, or nothing if there is no range to speak of."""
    if low_s is None or high_s is None or format_duration(low_s) == format_duration(high_s):
        return ""
    return f"{format_duration(low_s)} to {format_duration(high_s)}"


def count_of(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
