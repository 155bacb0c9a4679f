from windfall.api.award.v1.award_pb2 import Award
from windfall.award.domain import Win
from windfall.catalog import Catalog
from windfall.store import Schema

schema = Schema("windfall.award")

# The draws of one request share a time, and numbers repeat across activities.
DRAW_ORDER = ("drawn_at", "draw_number", "draw_id")

awards = Catalog(schema, "awards", Award)
wins = schema.split(
    "wins", Win, key=("user_id", "draw_id"), text=("title",), indexes=[("user_id", *DRAW_ORDER)]
)
