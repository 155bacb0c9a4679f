"""Checks that nothing released has been removed or changed, as `buf breaking` does for the protos.

Each file in released/ describes one release. `make lint` describes this checkout in the same way and compares
it with each. `make release` adds a file, and changes none.

- python_api: the public modules, read with griffe
- operations: commands, settings, required peers, toggles and metrics
- use_cases: the values of the `use_case` metric label
- baseline: the files, and the comparison
"""
