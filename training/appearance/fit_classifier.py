"""Step 4: fit the body classifier, a multinomial regression whose prior mean is SigLIP's text embeddings.

    python -m training.appearance.fit_classifier FEATURES_DIRECTORY LOCALIZER.npz OUTPUT.npz FOLDS_DIRECTORY

`FOLDS_DIRECTORY` gets a classifier for each set of home clips that is fitted without that set.
"""

import json
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from homebody.core.body_classes import APPEARANCE_CLASSES, NO_PERSON
from homebody.core.detection import box_ious
from homebody.detectors.crops import compute_patch_coverage
from homebody.networks.localizer import Localizer
from homebody.networks.siglip import GRID_SIDE, WEIGHTS, ImageEncoder
from training.appearance.prompts import embed_prompts

CLIP_SOURCES = ("gmdcsa24", "tapaswi", "intel")
TRAINING_SOURCES = ("coco", "ward", *CLIP_SOURCES)  # The others state no licence or a non-commercial one.
TEXT_SCALE = 117.0  # SigLIP's own logit scale.
PRIOR_SD = 2.5
LABEL_NOISE = 0.005  # The likelihood of a class that a label excludes, as when a crop shows a bystander.
# Nearly every partial label allows bending, which would otherwise absorb the ambiguous examples.
BENDING_LIKELIHOOD = 0.2
# Likewise for a seat, in a label that allows sitting on the floor because no seat is known.
SEAT_LIKELIHOOD = 0.3
MIN_BOX_SCORE = 0.4


@dataclass(frozen=True)
class Examples:
    embeddings: np.ndarray  # (n, 768), pooled over the box.
    allowed: np.ndarray  # (n, classes) bool: the partial labels.
    sources: np.ndarray
    paths: np.ndarray

    def select_rows(self, mask: np.ndarray) -> Examples:
        return Examples(*(array[mask] for array in vars(self).values()))


def load_examples(directory: Path, localizer: Localizer) -> Examples:
    """Pool the stored tokens. An image without labelled boxes takes the localizer's best box."""
    encoder, rows = ImageEncoder(WEIGHTS.fetch()), []
    for path in sorted(directory.glob("*.npz")):
        with np.load(path) as arrays:
            description, box = json.loads(str(arrays["description"])), arrays["box"].clip(0, 1)
            record, classes = description["record"], description["classes"]
            # The ward's label "fall" covers every posture from stumbling to lying, so it is not used.
            if not classes or (record["source"] == "ward" and "lying_on_floor" in classes):
                continue
            if "people" not in record:
                boxes, scores = localizer.predict_boxes(arrays["features"].astype(np.float32))
                ious = box_ious(boxes, box[None])[:, 0]
                best_index = (scores + ious / 2).argmax()
                has_person = scores[best_index] > MIN_BOX_SCORE and ious[best_index] > 0.1
                if has_person == (classes == [NO_PERSON]):
                    continue  # The tracked box and the localizer disagree, so the label is unreliable.
                box = boxes[best_index] if has_person else box
            coverage = compute_patch_coverage(box[None], GRID_SIDE)
            embedding = encoder.pool_tokens(arrays["tokens"].astype(np.float32), coverage).ravel()
        rows.append((embedding, np.isin(APPEARANCE_CLASSES, classes), record["source"], path))
    return Examples(*map(np.array, zip(*rows, strict=True)))


def fit_classifier(
    examples: Examples, texts: dict[str, np.ndarray], prior_sd: float = PRIOR_SD
) -> dict[str, np.ndarray]:
    """Return the weights that maximize the probability of each example's allowed classes, given the prior."""
    prior = np.array([texts[name] for name in APPEARANCE_CLASSES]) * TEXT_SCALE
    mean = examples.embeddings.mean(axis=0)
    centred = (examples.embeddings - mean).astype(float)
    likelihoods = np.where(examples.allowed, 1.0, LABEL_NOISE)
    is_partial = examples.allowed.sum(axis=1) > 1
    likelihoods[is_partial, APPEARANCE_CLASSES.index("bending")] *= BENDING_LIKELIHOOD
    is_low = (
        examples.allowed[:, APPEARANCE_CLASSES.index("sitting_on_floor")]
        & ~examples.allowed[:, APPEARANCE_CLASSES.index("standing")]
    )
    likelihoods[is_low, APPEARANCE_CLASSES.index("sitting")] *= SEAT_LIKELIHOOD

    def compute_loss(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        biases, offsets = parameters[: len(prior)], parameters[len(prior) :].reshape(prior.shape)
        probabilities = softmax(centred @ (prior + prior_sd * offsets).T + biases, axis=1)
        allowed = probabilities * likelihoods
        totals = allowed.sum(axis=1, keepdims=True)
        residuals = probabilities - allowed / totals
        loss = -np.log(totals).sum() + (offsets**2).sum() / 2 + ((biases - prior_biases) ** 2).sum() / 2
        bias_gradient = residuals.sum(axis=0) + biases - prior_biases
        return loss, np.concatenate([bias_gradient, (prior_sd * residuals.T @ centred + offsets).ravel()])

    prior_biases = prior @ mean
    result = minimize(
        compute_loss, np.concatenate([prior_biases, np.zeros(prior.size)]), jac=True, method="L-BFGS-B"
    )
    weights = prior + prior_sd * result.x[len(prior) :].reshape(prior.shape)
    classifier = {
        "body_weights": weights,
        "body_biases": result.x[: len(prior)] - weights @ mean,
        "resting_place_weights": (texts["resting_place"] - texts["floor"]) * TEXT_SCALE,
    }
    return {name: array.astype(np.float32) for name, array in classifier.items()}


def measure_accuracy(classifier: dict[str, np.ndarray], examples: Examples) -> float:
    """Return the fraction of `examples` whose likeliest class is an allowed one."""
    logits = examples.embeddings @ classifier["body_weights"].T + classifier["body_biases"]
    return float(examples.allowed[np.arange(len(logits)), logits.argmax(axis=1)].mean())


def main() -> None:
    features_directory, localizer_path, output_path, folds_directory = map(Path, sys.argv[1:5])
    examples, texts = load_examples(features_directory, Localizer(np.load(localizer_path))), embed_prompts()
    is_training = np.isin(examples.sources, TRAINING_SOURCES)
    np.savez(output_path, **fit_classifier(examples.select_rows(is_training), texts))
    for source in np.unique(examples.sources):
        is_held_out = examples.sources == source
        training, test = examples.select_rows(is_training & ~is_held_out), examples.select_rows(is_held_out)
        classifier = fit_classifier(training, texts)
        if source in CLIP_SOURCES:
            np.savez(folds_directory / f"without-{source}.npz", **classifier)
        print(
            f"{source}: {len(test.sources)} crops, accuracy {measure_accuracy(classifier, test):.3f}, "
            f"best constant class {test.allowed.mean(axis=0).max():.3f}"
        )


if __name__ == "__main__":
    main()
