"""Run one benchmark. Each is a module of this package with `run(data, quick)`, which returns flat figures."""

import argparse
import importlib
import json
import pkgutil
from pathlib import Path

import benchmarks

DEFAULT_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


def main() -> None:
    modules = pkgutil.iter_modules(benchmarks.__path__)
    names = [module.name for module in modules if not module.ispkg and not module.name.startswith("_")]
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=benchmarks.__doc__)
    parser.add_argument("name", choices=names)
    parser.add_argument("--data", type=Path, default=DEFAULT_DATA, help="the folder that holds the data sets")
    parser.add_argument("--json", action="store_true", help="print one flat object")
    parser.add_argument("--quick", action="store_true", help="a smaller run, where the benchmark has one")
    options = parser.parse_args()

    figures = importlib.import_module(f"benchmarks.{options.name}").run(options.data, options.quick)
    if options.json:
        print(json.dumps(figures))
        return
    width = max(map(len, figures))
    for key, value in figures.items():
        print(f"{key:{width}}  {value:.4g}" if isinstance(value, float) else f"{key:{width}}  {value}")


if __name__ == "__main__":
    main()
