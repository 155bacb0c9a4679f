"""What a command says about the list that it has read, and its progress through it."""

from collections.abc import Iterator, Mapping, Sequence

from rich.progress import track

from windfall.cli.output import counted, err, out
from windfall.cli.spreadsheet.lists import ListFile
from windfall.cli.spreadsheet.sheet import quoted

_EXAMPLES = 5


def file_summary(file: ListFile) -> dict[str, object]:
    return {
        "count": len(file.values),
        "first": file.values[0],
        "last": file.values[-1],
        "duplicate_rows": file.duplicate_rows,
        **skipped_summary(file.skipped_rows, file.skipped_sheets),
    }


def skipped_summary(rows: Mapping[str, list[int]], sheets: list[str]) -> dict[str, object]:
    by_reason = [{"reason": reason, "rows": numbers} for reason, numbers in rows.items()]
    return {"skipped_rows": by_reason, "skipped_sheets": sheets}


def print_file(file: ListFile, noun: str) -> None:
    first, last = quoted(file.values[0]), quoted(file.values[-1])
    which = f"from {first} to {last}" if len(file.values) > 1 else first
    out.print(f"The file has {counted(len(file.values), noun)}, {which}.")
    repeats = {f"the same {noun} as an earlier row": file.duplicate_rows}
    print_skipped(file.skipped_rows | repeats, file.skipped_sheets)


def print_skipped(rows: Mapping[str, list[int]], sheets: list[str]) -> None:
    for reason, numbers in rows.items():
        if numbers:
            out.print(f"Skipped {'rows' if numbers[1:] else 'row'} {some(numbers)}: {reason}.")
    for name in sheets:
        out.print(f"Skipped the sheet {quoted(name)}. --sheet reads it.")


def some(items: Sequence[object]) -> str:
    more = f" and {len(items) - _EXAMPLES:,} more" if len(items) > _EXAMPLES else ""
    return ", ".join(map(str, items[:_EXAMPLES])) + more


def batches(values: list[str], size: int, doing: str = "") -> Iterator[list[str]]:
    """With a word for what it is `doing`, a terminal shows a progress bar meanwhile."""
    starts = range(0, len(values), size)
    for start in track(starts, doing, console=err, transient=True) if doing and err.is_terminal else starts:
        yield values[start : start + size]
