"""What is wrong just now. Each fault is logged when it begins and ends, and not each time it is met."""

import logging

log = logging.getLogger("homebody.watch")


class Problems:
    def __init__(self) -> None:
        self.current: dict[str, str] = {}

    def report(self, part: str, cause: object) -> None:
        if self.current.get(part) != str(cause):
            self.current[part] = str(cause)
            log.warning("%s: %s", part, cause)

    def clear(self, part: str) -> None:
        if self.current.pop(part, None):
            log.info("%s: working again", part)
