"""Names and kinds for zones from programs in which a zone has only a label."""

import re
from itertools import takewhile

from homebody.core.ontology import ZONE_KINDS, is_a, lineage
from homebody.room.room import AUTO
from homebody.room.toml_lines import normal_name

_RELATIONS = {"at", "by", "near", "next", "beside", "behind", "under", "around", "of", "to", "in", "not"}
_SIDES = {"left", "right"}


def zone_name(label: str) -> str:
    """As a room file would spell it."""
    return "_".join(re.findall(r"[^\W_]+", normal_name(label).replace("'", ""))) or "zone"


def kind_named_by(label: str) -> str:
    """The class that a name ends in, as `front_door` does; else whatever is detected in the zone decides.

    The floor by a bed must not pass for the bed, so whatever follows a word such as `by` does not count.
    """
    words = re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", label).lower())
    head = [word for word in takewhile(lambda word: word not in _RELATIONS, words) if word not in _SIDES]
    vague = head[-1:] == ["zone"]
    head = head[:-1] if vague else head
    for ending in ("_".join(head[start:]) for start in range(len(head))):
        if ending in ZONE_KINDS and not (vague and is_a(ending, "ignore")):  # a TV zone is for watching from
            return lineage(ending)[0]
    return "zone" if _RELATIONS.intersection(words) else AUTO
