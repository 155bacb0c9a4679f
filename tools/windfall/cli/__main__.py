"""`python -m windfall.cli`."""

from windfall.cli.main import main

main()
