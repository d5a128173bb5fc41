"""Step 3: fit the person localizer on the stored features. It needs torch and torchvision.

python -m training.appearance.fit_localizer FEATURES_DIRECTORY OUTPUT.npz
"""

import json
import sys
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.nn import functional
from torchvision.ops import generalized_box_iou_loss

SOURCES = ("coco", "ward")
GRID_SIDE, FEATURE_COUNT, CHANNEL_COUNT, BLOCK_COUNT = 14, 3 * 768, 80, 2
EPOCH_COUNT, BATCH_SIZE, LEARNING_RATE = 10, 16, 1.5e-3
MIN_VISIBLE_FRACTION, CENTRE_FRACTION = 0.2, 0.6
PATCH_CENTRES = (np.stack(np.meshgrid(*[np.arange(GRID_SIDE)] * 2), -1).reshape(-1, 2) + 0.5) / GRID_SIDE


class TorchLocalizer(nn.Module):
    """The trainable form of `homebody.networks.localizer.Localizer`."""

    def __init__(self) -> None:
        super().__init__()
        self.projection = nn.Linear(FEATURE_COUNT, CHANNEL_COUNT)
        self.convolutions = nn.ModuleList(
            nn.Conv2d(CHANNEL_COUNT, CHANNEL_COUNT, 3, padding=1) for _ in range(2 * BLOCK_COUNT)
        )
        self.output = nn.Linear(CHANNEL_COUNT, 5)
        nn.init.constant_(self.output.bias, -2.0)

    def forward(self, features: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """Return the score logits (n, patches) and the normalized boxes (n, patches, 4)."""
        planes = self.projection(features).transpose(1, 2).unflatten(2, (GRID_SIDE, GRID_SIDE))
        for first, second in zip(self.convolutions[::2], self.convolutions[1::2], strict=True):
            planes = planes + second(first(planes.relu()).relu())
        outputs = self.output(planes.relu().flatten(2).transpose(1, 2))
        centres, distances = torch.tensor(PATCH_CENTRES).float(), outputs[..., 1:].sigmoid()
        return outputs[..., 0], torch.cat([centres - distances[..., :2], centres + distances[..., 2:]], -1)


def assign_targets(boxes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each patch's target box and its label: 1 for a person, 0 for background, -1 to ignore."""
    targets, labels = np.tile(np.float32([0, 0, 1, 1]), (len(PATCH_CENTRES), 1)), np.zeros(len(PATCH_CENTRES))
    for box in sorted(boxes, key=lambda box: -np.prod(box[2:] - box[:2])):
        clipped = box.clip(0, 1)
        size, centre = clipped[2:] - clipped[:2], (clipped[2:] + clipped[:2]) / 2
        if size.min() <= 0:
            continue
        offsets = np.abs(PATCH_CENTRES - centre)
        is_central = (offsets <= np.maximum(CENTRE_FRACTION * size, 1 / GRID_SIDE) / 2).all(axis=1)
        if size.prod() < MIN_VISIBLE_FRACTION * np.prod(box[2:] - box[:2]) or size.max() < 1.5 / GRID_SIDE:
            labels[is_central & (labels == 0)] = -1
        else:
            targets[is_central], labels[is_central] = clipped, 1
    return targets, labels


def compute_loss(
    logits: torch.Tensor, boxes: torch.Tensor, targets: torch.Tensor, labels: torch.Tensor
) -> torch.Tensor:
    """Return the quality focal loss of `logits` (Li and others, 2020) plus the GIoU loss of `boxes`."""
    is_person = labels == 1
    box_losses = generalized_box_iou_loss(boxes[is_person], targets[is_person])
    qualities = torch.zeros_like(logits).masked_scatter(is_person, (1 - box_losses.detach()).clamp(0))
    score_losses = functional.binary_cross_entropy_with_logits(logits, qualities, reduction="none")
    score_losses = score_losses * (logits.sigmoid() - qualities) ** 2 * (labels >= 0)
    return (score_losses.sum() + box_losses.sum()) / is_person.sum().clamp(1)


def load_examples(directory: Path) -> list[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    examples = []
    for path in sorted(directory.glob("*.npz")):
        with np.load(path) as arrays:
            if json.loads(str(arrays["description"]))["record"]["source"] in SOURCES:
                examples.append((arrays["features"], *assign_targets(arrays["people"])))
    return examples


def main() -> None:
    features_directory, output_path = map(Path, sys.argv[1:3])
    torch.manual_seed(0)
    loader = torch.utils.data.DataLoader(load_examples(features_directory), BATCH_SIZE, shuffle=True)
    localizer = TorchLocalizer()
    optimizer = torch.optim.AdamW(localizer.parameters(), LEARNING_RATE, weight_decay=0.2)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, LEARNING_RATE, EPOCH_COUNT * len(loader), pct_start=0.15
    )
    for epoch in range(EPOCH_COUNT):
        losses = []
        for features, targets, labels in loader:
            channel_mask = functional.dropout(torch.ones(len(features), 1, FEATURE_COUNT), 0.15)
            loss = compute_loss(*localizer(features * channel_mask), targets, labels)
            optimizer.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(localizer.parameters(), 2.0)
            optimizer.step()
            schedule.step()
            losses.append(loss.item())
        print(f"epoch {epoch}: loss {np.mean(losses):.3f}", flush=True)
    np.savez(output_path, **{name: value.half().numpy() for name, value in localizer.state_dict().items()})


if __name__ == "__main__":
    main()
