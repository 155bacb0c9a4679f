"""Checks that nothing released has been removed or changed, as `buf breaking` does for the protos.

released.yaml describes the last release. `make lint` describes this checkout in the same way and compares the
two, and `make release` writes the file again.

- python_api: the public modules, read with griffe
- operations: commands, settings, toggles and metrics
- use_cases: the values of the `use_case` metric label
- baseline: the file, and the comparison
"""
