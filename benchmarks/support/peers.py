"""Running a peer in an environment of its own."""

import json
import subprocess
from pathlib import Path

PEERS = Path(__file__).parents[1] / "peers"


def run_peer(name: str, *arguments: object) -> object:
    """What the peer's script printed, as JSON."""
    return json.loads(peer_output(name, *arguments))


def peer_output(name: str, *arguments: object) -> str:
    command = ["uv", "run", "--quiet", "--script", PEERS / f"{name}.py", *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout
