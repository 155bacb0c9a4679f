"""What a user may see of a rebate, for the calendar and the task list."""

from collections.abc import Sequence

from windfall.api.award.v1.award_pb2 import Award
from windfall.api.rebate.v1 import rebate_pb2 as pb
from windfall.rebate.tables import award_copies
from windfall.store import View
from windfall.wire import hide_private_terms


def award_ids(rebate: pb.Rebate) -> list[str]:
    return list(dict.fromkeys(each.award_id for each in rebate.rewards if each.award_id))


def read_listings(shown: Sequence[pb.Rebate], view: View) -> list[pb.RebateListing]:
    view.load(award_copies, ((rebate.id, id) for rebate in shown for id in award_ids(rebate)))
    return [_listing(view, rebate) for rebate in shown]


def _listing(view: View, rebate: pb.Rebate) -> pb.RebateListing:
    public = pb.RebateListing.DESCRIPTOR.fields_by_name
    listing = pb.RebateListing(
        **{field.name: value for field, value in rebate.ListFields() if field.name in public}
    )
    for id in award_ids(rebate):
        listing.awards.append(Award.FromString(view.one(award_copies, (rebate.id, id)).body))
        hide_private_terms(listing.awards[-1])
    return listing
