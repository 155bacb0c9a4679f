"""Data sets that releases wrote, a folder each. Every later release must open them all."""

from pathlib import Path

FOLDER = Path(__file__).parent
TOPOLOGY = {"databases": 2, "tables": 2}
