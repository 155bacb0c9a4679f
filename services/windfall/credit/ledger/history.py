"""A user's entries in words. The titles are looked up as a page is read, so no write pays for them."""

import asyncio
import re
from collections import defaultdict
from collections.abc import Iterable
from typing import cast, get_args

from windfall.api.admin.v1.admin_pb2 import SourceDetail
from windfall.api.credit.v1 import credit_pb2 as pb
from windfall.credit.domain.ledger import Entry
from windfall.credit.domain.wording import Language, note_of, owner_of_source, wording_of
from windfall.credit.tables import units
from windfall.errors import WindfallError
from windfall.registry import NAMES
from windfall.rpc import Fields, timestamp
from windfall.runtime import App
from windfall.runtime.sources import Source

TITLES_TIMEOUT_SECONDS = 2  # a history with no titles is better than a screen that waits


def read_language(fields: Fields) -> Language:
    tag = fields.optional_id("language", "en")
    if (language := re.split("[-_]", tag.lower())[0]) not in get_args(Language):
        raise fields.invalid("language", f"must be one of {', '.join(get_args(Language))}, not {tag!r}")
    return cast(Language, language)


async def explain_entries(
    app: App, user_id: str, rows: list[Entry], language: Language
) -> list[pb.HistoryEntry]:
    asked: dict[str, set[Source]] = defaultdict(set)
    for entry in rows:
        if (service := owner_of_source(entry)) in NAMES:
            asked[service].add(_source_of(entry))
    answers = await asyncio.gather(*(_ask(app, user_id, *each) for each in asked.items()))
    details = dict(zip(asked, answers, strict=True))
    unit_titles = await units.read_each(app.store, (entry.unit for entry in rows), lambda unit: unit.title)

    def explain(entry: Entry) -> pb.HistoryEntry:
        service = owner_of_source(entry)
        detail = details[service].get(_source_of(entry)) if service in details else SourceDetail()
        return _history_message(entry, detail, unit_titles.get(entry.unit, ""), language)

    return list(map(explain, rows))


def _source_of(entry: Entry) -> Source:
    return Source(entry.source_kind, entry.source_id)


async def _ask(app: App, user_id: str, service: str, asked: Iterable[Source]) -> dict[Source, SourceDetail]:
    """Empty if the service does not answer, as one of an earlier release can't."""
    sources = list(asked)
    try:
        async with asyncio.timeout(TITLES_TIMEOUT_SECONDS):
            reply = await app.peers.admin.describe_sources(
                service=service, user_id=user_id, sources=[pb.Source(**each._asdict()) for each in sources]
            )
    except (WindfallError, TimeoutError):
        return {}
    return dict(zip(sources, reply.details, strict=True))


def _history_message(
    entry: Entry, answer: SourceDetail | None, unit_title: str, language: Language
) -> pb.HistoryEntry:
    detail = answer or SourceDetail()
    wording, title = wording_of(entry, detail.variant), detail.title or note_of(entry)
    added = entry.expiring if entry.amount > 0 else []
    return pb.HistoryEntry(
        id=entry.id,
        kind=wording.kind,
        text=wording.text(language, title),
        title=title,
        sender_id=detail.sender_id,
        amount=entry.amount,
        balance=entry.balance,
        unit=entry.unit,
        unit_title=unit_title,
        create_time=timestamp(entry.created_at),
        campaign=entry.campaign,
        source=pb.Source(kind=entry.source_kind, id=entry.source_id),
        expire_time=timestamp(min((each.expires_at for each in added), default=None)),
        incomplete=answer is None,
    )
