"""The audit catches each way in which a packet's rows can be wrong."""

import pytest
import sqlalchemy as sa

from tests.harness import eventually
from tests.harness.packets import crowd, current, grab_all, send
from windfall.api.redpacket.v1 import redpacket_pb2 as pb
from windfall.redpacket.domain.ids import slot_of_packet
from windfall.redpacket.domain.pages import paginate
from windfall.redpacket.tables import grabs, packets, send_records, share_pages
from windfall.sharding import split_name
from windfall.store import engines


@pytest.fixture
def packet(suite):
    """The row of an open packet of four 25s, two of them grabbed."""
    sent = send(suite, 100, 4, split=pb.SPLIT_EQUAL)
    grab_all(suite, sent, crowd(suite, 2))
    [row] = suite.rows(packets, id=sent.id)
    return row


def test_a_grab_of_the_wrong_amount_is_caught(suite, packet):
    [grab] = suite.rows(grabs, packet_id=packet.id, position=2)
    assert suite.caught(grabs, grab, amount=24) == {"packet-funds", "packet-summaries", "ledger"}


def test_a_won_share_that_is_still_free_is_caught(suite, packet):
    [grab] = suite.rows(grabs, packet_id=packet.id, position=2)
    assert suite.caught(grabs, grab, share=3) == {"one-share"}


def test_a_second_share_for_one_user_is_caught(suite, packet):
    [grab] = suite.rows(grabs, packet_id=packet.id, position=2)
    slot = slot_of_packet(packet.id)
    shard = suite.auditor.stores["redpacket"].at(slot)
    engine = engines.maintainer(shard.url)  # a writer's session would time out during a slow audit
    with engine.begin() as connection:
        wrong_part = sa.Table(
            split_name("grabs", shard.topology.table(slot + 1)), sa.MetaData(), autoload_with=connection
        )
        connection.execute(wrong_part.insert().values(**grab._asdict(), slot=slot))
    try:
        assert "one-share" in {breach.check.name for breach in suite.breaches()}
    finally:
        with engine.begin() as connection:
            connection.execute(wrong_part.delete().where(wrong_part.c.packet_id == packet.id))


def test_a_share_of_0_is_caught(suite, packet):
    [page] = suite.rows(share_pages, packet_id=packet.id)
    assert suite.caught(share_pages, page, amounts=paginate([25, 25, 50, 0])[0]) == {"packet-shares"}


def test_the_wrong_luckiest_is_caught(suite, packet):
    assert suite.caught(packets, packet, luckiest_position=2) == {"packet-summaries"}


def test_a_packet_without_its_request_is_caught(suite, packet):
    [record] = suite.rows(send_records, packet_id=packet.id)
    assert suite.caught(send_records, record) == {"packet-receipts"}


def test_a_packet_that_its_funder_never_paid_for_is_caught(suite, packet):
    assert suite.caught(packets, packet, funder_id=suite.new()) == {"ledger"}


def test_a_wrong_return_is_caught(suite, packet):
    suite.clock.advance(hours=24)
    eventually(lambda: current(suite, packet).state == pb.PACKET_STATE_EXPIRED)
    [row] = suite.rows(packets, id=packet.id)
    assert suite.caught(packets, row, returned_amount=51) == {"packet-funds", "ledger"}
