"""Reading an exported file back as `apply` would, to find where it differs from the campaign."""

from collections.abc import Iterator

from windfall.cli.campaign.changes import differences
from windfall.cli.campaign.exporting.defaults import clear_defaults
from windfall.cli.campaign.exporting.definitions import Definitions
from windfall.cli.campaign.loading import load_source
from windfall.cli.campaign.problems import CampaignError
from windfall.cli.campaign.sections import messages_in
from windfall.cli.campaign.source import parse_source


def find_losses(definitions: Definitions, text: str) -> Iterator[str]:
    """The RPCs accept a few values that a file can't hold, such as a time with nanoseconds."""
    try:
        campaign = load_source(parse_source(definitions.campaign, text.encode()))
    except CampaignError as refusal:
        for problem in refusal.problems:
            place = f"line {problem.line}, {problem.field}" if problem.line else "it"
            yield f"`windfall apply` would refuse {place}: {problem.cause}"
        return
    read_back = messages_in(campaign, "UTC")  # the file names a zone wherever one matters
    for stored, (_, _, written) in zip(definitions.top_level(), read_back, strict=True):
        clear_defaults(written)
        for each in differences(stored, written) if stored != written else ():
            yield (
                f"the {stored.DESCRIPTOR.name.lower()} {stored.id} has {each.field}: {each.before}, "
                f"but a file can only say {each.after or 'nothing'}"
            )
