"""The things that a room holds, as a tree of classes, and the facts that rules may state about them."""

from dataclasses import dataclass

# Each class with its parent. A zone may be of any class from "zone" down.
CLASSES: dict[str, str] = {
    "person": "thing",
    "pet": "thing",
    **dict.fromkeys(("cat", "dog"), "pet"),
    "zone": "thing",
    **dict.fromkeys(("ignore", "area", "passage", "furniture", "equipment"), "zone"),
    "mirror": "ignore",
    **dict.fromkeys(
        ("floor", "rug", "kitchen", "bedroom", "bathroom", "living_room", "dining_room", "walkway"), "area"
    ),
    **dict.fromkeys(("door", "stairs", "hallway"), "passage"),
    **dict.fromkeys(("resting_place", "seat", "surface", "storage", "window", "plant"), "furniture"),
    **dict.fromkeys(("bed", "sofa", "recliner"), "resting_place"),
    **dict.fromkeys(("chair", "bench", "wheelchair", "toilet"), "seat"),
    **dict.fromkeys(("table", "desk", "counter", "bedside_table"), "surface"),
    **dict.fromkeys(("cupboard", "wardrobe", "shelf", "medicine_cabinet"), "storage"),
    **dict.fromkeys(("appliance", "device", "sink", "shower", "bath", "walking_aid"), "equipment"),
    **dict.fromkeys(
        ("kettle", "fridge", "stove", "microwave", "toaster", "dishwasher", "washing_machine"), "appliance"
    ),
    **dict.fromkeys(("telephone", "tablet", "computer", "radio", "lamp"), "device"),
    "television": "ignore",  # the people that it shows are not in the room
}

_OTHER_NAMES = {
    "area": ("region", "room"),
    "bath": ("bathtub", "tub"),
    "bathroom": ("washroom", "restroom"),
    "bed": ("cot", "mattress"),
    "bedside_table": ("nightstand",),
    "chair": ("armchair", "stool"),
    "computer": ("laptop", "pc"),
    "counter": ("worktop", "countertop", "kitchen_counter", "kitchenette"),
    "cupboard": ("cabinet", "drawer", "drawers", "dresser", "pantry"),
    "door": ("entrance", "exit", "doorway", "entry"),
    "fridge": ("refrigerator", "freezer"),
    "hallway": ("hall", "corridor"),
    "ignore": ("ignored", "mask", "poster"),
    "kettle": ("coffee_machine", "coffee_maker", "teapot"),
    "living_room": ("lounge",),
    "medicine_cabinet": ("medical_cabinet", "medication_cabinet", "medicine", "medication", "pharmacy"),
    "rug": ("carpet", "mat"),
    "shelf": ("shelves", "bookshelf", "bookcase"),
    "sink": ("basin", "washbasin"),
    "sofa": ("couch", "settee"),
    "stairs": ("staircase", "steps"),
    "stove": ("cooker", "hob", "oven"),
    "table": ("dining_table", "coffee_table"),
    "tablet": ("ipad",),
    "telephone": ("phone", "landline"),
    "television": ("tv", "screen", "monitor"),
    "toilet": ("wc", "commode"),
    "walking_aid": ("walker", "rollator"),
    "wardrobe": ("closet",),
}
SYNONYMS = {other: name for name, others in _OTHER_NAMES.items() for other in others}
SYNONYMS |= dict.fromkeys(("pill_box", "pillbox", "drug_box"), "medicine_cabinet")


def lineage(kind: str) -> tuple[str, ...]:
    """A class, by any of its names, then its ancestors: couch gives sofa, resting_place, furniture, ..."""
    name = "_".join(kind.lower().replace("-", " ").split())
    name = SYNONYMS.get(name, name)
    return (name, *lineage(CLASSES[name])) if name in CLASSES else (name,)


def is_a(kind: str, ancestor: str) -> bool:
    return lineage(ancestor)[0] in lineage(kind)


ZONE_KINDS = tuple(name for name in (*CLASSES, *SYNONYMS) if is_a(name, "zone"))
PET_KINDS = tuple(name for name in CLASSES if is_a(name, "pet"))


@dataclass(frozen=True, slots=True)
class Fact:
    """A predicate that perception or the room supplies at every instant.

    An argument is a `Person`, a `Place` (a zone's name or a class of zones), a `Thing` (either), a
    taught `Action`, an `Object` (a pet, or what a user's detector finds), or a number named by its unit.
    The meaning refers to arguments in braces, and has an "is" to negate.
    """

    name: str
    arguments: tuple[str, ...]
    meaning: str


# In the order of `BodyState.posture`. At most one is true. The rules split upright into standing and walking.
GESTURES = ("reaching", "handling", "hand_at_head")
POSTURE_FACTS = ("upright", "sitting", "bending", "lying")

FACTS = (
    Fact("present", ("Person",), "{Person} is in the room"),
    Fact("seen", ("Person",), "{Person} is in sight"),
    Fact("upright", ("Person",), "{Person} is upright"),
    Fact("sitting", ("Person",), "{Person} is seated"),
    Fact("bending", ("Person",), "{Person} is bending, crouching or kneeling"),
    Fact("lying", ("Person",), "{Person} is lying"),
    Fact("moving", ("Person",), "{Person} is travelling across the floor"),
    Fact(
        "faster_than",
        ("Person", "MetresPerSecond"),
        "{Person} is travelling faster than {MetresPerSecond} m/s",
    ),
    Fact("in_zone", ("Person", "Place"), "{Person} is in {Place}"),
    Fact("close_to", ("Person", "Thing"), "{Person} is within about an arm's length of {Thing}"),
    Fact("close_to", ("Person", "Thing", "Metres"), "{Person} is within {Metres} m of {Thing}"),
    Fact("higher_than", ("Person", "Metres"), "the top of {Person} is more than {Metres} m above the floor"),
    Fact("floor_level", ("Person",), "the trunk of {Person} is at the level of the floor"),
    Fact("on_bed_or_sofa", ("Person",), "{Person} is wholly on a bed or sofa, drawn or detected"),
    Fact("dropped", ("Person",), "{Person} is falling or just landing"),
    Fact("arms_seen", ("Person",), "the camera is able to tell what the arms of {Person} are doing"),
    Fact("reaching", ("Person",), "{Person} is holding an arm out"),
    Fact("handling", ("Person",), "{Person} is working with a hand in front of the body"),
    Fact("hand_at_head", ("Person",), "{Person} is holding a hand at the head"),
    Fact("reaching_towards", ("Person", "Place"), "{Person} is holding an arm out towards {Place}"),
    Fact("facing", ("Person", "Thing"), "{Person} is facing {Thing}, to within 45°"),
    Fact("leaning", ("Person", "Degrees"), "the trunk of {Person} is more than {Degrees}° from upright"),
    Fact("doing", ("Person", "Action"), "{Person} is doing the taught action {Action}"),
    Fact("spotted", ("Object",), "a {Object} is in sight"),
    Fact("spotted_in", ("Object", "Place"), "a {Object} is in {Place}"),
    Fact("beside", ("Person", "Object"), "{Person} is beside a {Object} in the picture"),
    Fact("numbered", ("Person", "Number"), "{Person} is person {Number} of the recording"),
    Fact("clock_between", ("FromHour", "ToHour"), "the time of day is between hours {FromHour} and {ToHour}"),
    Fact("person", ("Person",), "{Person} is anybody who is present"),
    Fact("zone", ("Place",), "{Place} is the name of one of the room's zones"),
    Fact("has_zone", ("Place",), "the room has a zone with the name or class {Place}"),
    Fact("is_a", ("Place", "Place"), "the first is a zone of the second's class"),
)
