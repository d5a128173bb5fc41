"""The descriptions whose text embeddings are the prior of the classifier's weights."""

import numpy as np
from tokenizers import Tokenizer

from homebody.networks.hub import HubFile
from homebody.networks.siglip import TEXT_TOKEN_COUNT, WEIGHTS, embed_texts

PROMPTS = {
    "standing": (
        "a person standing",
        "a person walking",
        "a person standing upright in a room",
        "a person walking with a walker",
    ),
    "sitting": (
        "a person sitting on a chair",
        "a person sitting on a bed",
        "a person sitting on a sofa",
        "a person sitting at a desk",
        "a person sitting in a wheelchair",
        "a person sitting and leaning forward",
    ),
    "bending": (
        "a person standing and bending over",
        "a person crouching",
        "a person kneeling",
        "a person picking something up from the floor",
    ),
    "lying_raised": (
        "a person lying on a bed",
        "a person sleeping in bed",
        "a person lying on a sofa",
        "a person asleep on a couch",
    ),
    "lying_on_floor": (
        "a person lying on the floor",
        "a person who has fallen on the floor",
        "a person collapsed on the ground",
        "a person lying on a carpet",
    ),
    "sitting_on_floor": (
        "a person sitting on the floor",
        "a person sitting cross-legged on the floor",
        "a person sitting on the ground",
    ),
    "no_person": (
        "an empty room",
        "an empty bed",
        "an empty chair",
        "an empty floor",
        "a pile of clothes",
        "a dog",
        "a cat",
        "furniture",
        "a bag",
    ),
    "resting_place": ("a bed", "a sofa", "a bed in a bedroom", "a couch"),
    "floor": ("a floor", "a rug on the floor", "a mat on the floor", "a patterned carpet"),
}


def embed_prompts() -> dict[str, np.ndarray]:
    """Return the unit-length mean text embedding of each class in `PROMPTS`."""
    tokenizer = Tokenizer.from_file(
        str(HubFile(WEIGHTS.repository, WEIGHTS.revision, "tokenizer.json").fetch())
    )
    encoder = tokenizer.compile()
    rows = [
        list(encoder.encode(f"a photo of {prompt}").ids) for prompts in PROMPTS.values() for prompt in prompts
    ]
    # SigLIP was trained on texts that are padded with the end token.
    token_ids = np.array([np.pad(row, (0, TEXT_TOKEN_COUNT - len(row)), "edge") for row in rows])
    embeddings = embed_texts(WEIGHTS.fetch(), token_ids)
    groups = np.split(embeddings, np.cumsum([len(prompts) for prompts in PROMPTS.values()])[:-1])
    return {
        name: group.sum(axis=0) / np.linalg.norm(group.sum(axis=0))
        for name, group in zip(PROMPTS, groups, strict=True)
    }
