"""Pretrained weights from the Hugging Face hub, downloaded once."""

import os
from dataclasses import dataclass
from pathlib import Path

from homebody.core.errors import HomebodyError

AS_DETECTOR = "save {address} in a folder and give that as --detector"


@dataclass(frozen=True, slots=True)
class HubFile:
    repository: str
    revision: str
    name: str

    def fetch(self, remedy: str = AS_DETECTOR) -> Path:
        """The cached file, after downloading it if need be. A cached file costs no network traffic.

        `remedy` tells the user what to do if the file at `{address}` cannot be reached.
        """
        os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
        from huggingface_hub import hf_hub_download, try_to_load_from_cache

        cached = try_to_load_from_cache(self.repository, self.name, revision=self.revision)
        if isinstance(cached, str):
            return Path(cached)
        try:
            return Path(hf_hub_download(self.repository, self.name, revision=self.revision))
        except Exception as error:  # the hub's client raises many unrelated types
            address = f"https://huggingface.co/{self.repository}/resolve/{self.revision}/{self.name}"
            raise HomebodyError(
                f"the model {self.repository} is needed, and could not be downloaded "
                f"({type(error).__name__}); {remedy.format(address=address)}"
            ) from error
