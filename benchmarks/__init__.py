"""Each part measured beside its peer: `python -m benchmarks NAME`."""
