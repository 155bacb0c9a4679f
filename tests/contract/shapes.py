"""Walking messages by their descriptors. A path is a tuple of fields, from a request down."""

from google.protobuf.message_factory import GetMessageClass


def request_of(method, **fields):
    return GetMessageClass(method.input_type)(**fields)


def copy_of(message):
    return type(message).FromString(message.SerializeToString())


def writes(method):
    options = method.GetOptions()
    return options.idempotency_level != options.NO_SIDE_EFFECTS


def _takes(message, name):
    fields = message.fields_by_name
    return name in fields or ("requests" in fields and _takes(fields["requests"].message_type, name))


def takes_request_id(method):
    return writes(method) and _takes(method.input_type, "request_id")


def replays(method):
    return takes_request_id(method) or "replayed" in method.output_type.fields_by_name


def pages(method):
    return "page_token" in method.input_type.fields_by_name


def is_map(field):
    return bool(field.message_type and field.message_type.GetOptions().map_entry)


def paths(message, above=()):
    """Every field, however deep."""
    for field in message.fields:
        yield (*above, field)
        if field.message_type and not is_map(field):
            yield from paths(field.message_type, (*above, field))


def dotted(path):
    return ".".join(field.name for field in path)


def holder(message, path):
    """The message that has the path's last field. It is made if need be, and is the first of any list."""
    for field in path[:-1]:
        message = getattr(message, field.name)
        if field.is_repeated:
            message = message[0] if message else message.add()
    return message


def within(message):
    """The message, and every one inside it."""
    yield message
    for field, value in message.ListFields():
        if field.message_type and not is_map(field):
            for each in value if field.is_repeated else [value]:
                yield from within(each)


def resize(message, field, size):
    """Make a list or a map this long, with variants of its first item."""
    items = getattr(message, field.name)
    if is_map(field):
        items.clear()
        items.update({f"key-{n}": "" for n in range(size)})
        return
    first = items[0] if items else items.add() if field.message_type else None
    numbers = range(len(items), size)
    if field.type == field.TYPE_STRING:
        items.extend(f"{first or 'item'}-{n}" for n in numbers)
    else:
        items.extend([first if field.message_type else first or 1] * len(numbers))
    del items[size:]
