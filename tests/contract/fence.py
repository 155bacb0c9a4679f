"""Keeps a generated write to this run's own things."""

from tests.contract.shapes import within
from windfall.registry import COPYING_FREEZES

# These name nothing that is anybody's. Any other text is taken for a name, so a new field starts out fenced.
_FREE = {
    *("title", "description", "image", "greeting", "reason", "tracking", "etag", "value", "url"),
    *("unit", "cost_unit", "timezone", "expected_day", "day", "rate", "soft_step", "service", "holder"),
}


def fence(request, valid, run, mark):
    """Put the mark in every name but those of the valid request, and those that hold the run's id."""
    own = {text for _, _, texts in _names(valid) for text in texts}

    def marked(text):
        if not text or text in own or run in text:
            return text
        return text[0] + mark + text[1:][-max(len(text) - len(mark) - 1, 1) :]  # odd ends and lengths stay

    for message, field, texts in list(_names(request)):
        if field.is_repeated:
            getattr(message, field.name)[:] = [marked(text) for text in texts]
        else:
            setattr(message, field.name, marked(*texts))
    if request.DESCRIPTOR.name in ("CheckInRequest", "MakeUpCheckInRequest") and not request.behavior:
        request.behavior = f"check_in-{mark}"  # the default would draw on other campaigns' rebates
    if request.DESCRIPTOR.name == "ReclaimRequest":
        request.ClearField("shortfall")  # a shortfall with no reversal would fail the audit
    if request.DESCRIPTOR.name == "ApplyFreezesRequest" and _would_freeze(request, valid):
        request.service = "credit"  # it checks the states, and keeps no copy that the audit would refute
    return request


def _would_freeze(request, valid):
    """Whether a service would obey a state that the credit service never stored."""
    known = {state.user_id: state.changes for state in valid.states}
    has_news = any(state.changes > known.get(state.user_id, 0) for state in request.states)
    return has_news and request.service in COPYING_FREEZES


def _names(request):
    for message in within(request):
        for field, value in message.ListFields():
            if field.type == field.TYPE_STRING and field.name not in _FREE:
                yield message, field, list(value) if field.is_repeated else [value]
