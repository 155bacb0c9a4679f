from windfall.api.award.v1.award_pb2 import DESCRIPTOR
from windfall.award import rpc
from windfall.award.audit import audit
from windfall.award.events import SUBSCRIPTIONS
from windfall.award.tables import schema
from windfall.runtime import Service

SERVICE = Service(schema, DESCRIPTOR.services_by_name["AwardService"], rpc, audit, SUBSCRIPTIONS)
