"""A rain, and packets that are open, sold out and closed."""

from datetime import timedelta

from tests.released.story.raffle import USERS


def share(story):
    story.keep("credit.Grant", request_id="funds", company_id="acme", amount=500)
    rain = {"id": "midnight", "campaign": "eve", "funder_company_id": "acme", "total": 500, "count": 50}
    story.keep("redpacket.PutRain", rain=rain)
    story.keep("redpacket.Grab", packet_id="midnight", user_id="ann")
    terms = {"sender_id": "ann", "total": 20, "count": 2, "ttl": timedelta(days=1)}
    for request_id, winners in (("open", USERS[:1]), ("sold-out", USERS[:2])):
        packet = story.keep("redpacket.Send", request_id=request_id, recipient_ids=USERS, **terms).packet
        for user in winners:
            story.keep("redpacket.Grab", packet_id=packet.id, user_id=user)
        story.keep("redpacket.GetPacket", packet_id=packet.id)
    many = [f"guest-{number}" for number in range(30)]
    packet = story.keep("redpacket.Send", request_id="closed", recipient_ids=many, **terms).packet
    story.keep("redpacket.ClosePacket", packet_id=packet.id)
    story.keep("redpacket.Grab", packet_id=packet.id, user_id=many[0])
