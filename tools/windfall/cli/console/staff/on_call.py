"""The operators' log and the dead letters, which each service keeps a part of."""

from windfall.api.admin.v1 import admin_pb2 as pb
from windfall.cli.commands.dead_letters import with_event
from windfall.cli.console.endpoints import READ_SECONDS, Input, endpoint
from windfall.cli.console.staff.merging import Source, merged_page
from windfall.cli.period import period_in
from windfall.client import Client
from windfall.registry import CONSUMERS, NAMES


class LogQuery(Input):
    actor: str = ""
    action: str = ""
    campaign: str = ""
    user_id: str = ""
    begins: str = ""
    ends: str = ""
    page: str = ""


class LettersQuery(Input):
    include_resolved: bool = False
    page: str = ""


class Letter(Input):
    service: str
    id: str


@endpoint("admin", "support", timeout_seconds=READ_SECONDS)
def log(client: Client, query: LogQuery) -> object:
    period = period_in(client.admin.get_caller().timezone, query.begins, query.ends)
    filters = query.model_dump(exclude={"begins", "ends", "page"}) | period.fields
    sources = {
        name: Source(pb.ListLogEntriesRequest(service=name, **filters), identify=_identify) for name in NAMES
    }
    return merged_page(client, sources, query.page)


@endpoint("admin", "support", timeout_seconds=READ_SECONDS)
def dead_letters(client: Client, query: LettersQuery) -> object:
    state = pb.DEAD_LETTER_STATE_UNSPECIFIED if query.include_resolved else pb.DEAD_LETTER_STATE_WAITING
    sources = {name: Source(pb.ListDeadLettersRequest(service=name, state=state)) for name in CONSUMERS}
    page = merged_page(client, sources, query.page, newest_first=False)
    for _, letter in page.items:
        letter.envelope.ClearField("data")
    return page


@endpoint("admin", "support", timeout_seconds=READ_SECONDS)
def dead_letter(client: Client, asked: Letter) -> object:
    return with_event(
        client.admin.get_dead_letter(service=asked.service, dead_letter_id=asked.id).dead_letter
    )


def _identify(entry: pb.LogEntry) -> str:
    """An entry has no id."""
    return (
        f"{entry.create_time.ToMicroseconds()} {entry.actor} {entry.action} {entry.user_id} {entry.subject}"
    )


ENDPOINTS = log, dead_letters, dead_letter
