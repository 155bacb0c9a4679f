"""The `windfall` command: wires the services together, and holds the tools that span them.

`main` lists each command with its module, and imports only the one that is asked for.

- A command with several parts has a folder, such as `wins`. The others are in `commands`, or in `maintenance`
  if they open the databases.
- `serve` and `gateway` run the suite, with `services`, `process` and `background`. `console` has its pages.
- Commands share `options`, `period`, `parsing`, `output`, `connecting`, `repeating`, `campaign` and
  `spreadsheet`.
"""
