// A user is granted credit, sends a red packet, draws, sees the win on the live feed, and is refused a purchase.

import assert from "node:assert/strict";
import { createClient } from "@connectrpc/connect";
import { errorInfo, transport } from "./calls.js";
import { ActivityService } from "./gen/windfall/api/activity/v1/activity_pb.js";
import { CreditService } from "./gen/windfall/api/credit/v1/credit_pb.js";
import { QueryService } from "./gen/windfall/api/query/v1/query_pb.js";
import { Outcome, RedPacketService } from "./gen/windfall/api/redpacket/v1/redpacket_pb.js";

const activity = createClient(ActivityService, transport);
const credit = createClient(CreditService, transport);
const query = createClient(QueryService, transport);
const redpacket = createClient(RedPacketService, transport);
const userId = `mei-${crypto.randomUUID()}`;

await credit.grant({ requestId: "welcome", userId, amount: 1000n });
assert.equal((await credit.getBalance({ userId })).balance, 1000n);
console.log(`${userId} is granted 1000 points.`);

const { packet } = await redpacket.send({ requestId: "packet", senderId: userId, total: 100n, count: 1 });
const grab = await redpacket.grab({ packetId: packet!.id, userId: `friend-of-${userId}` });
assert.deepEqual([grab.outcome, grab.amount], [Outcome.WON, 100n]);
console.log(`A friend grabs ${grab.amount} from packet ${packet!.id}.`);

const refusal = await credit.spend({ requestId: "too-much", userId, amount: 5000n }).then(() => undefined, errorInfo);
assert.equal(refusal?.reason, "INSUFFICIENT_CREDIT");
console.log(`A purchase is refused: ${refusal.reason}, with a balance of ${refusal.metadata.balance}.`);

await activity.exchange({ requestId: "draws", userId, skuId: "fifty-draws" });
await activity.draw({ requestId: "draw", userId, activityId: "spring", count: 10 });
const watching = new AbortController();
for await (const { wins } of query.watchWins({ activityId: "spring" }, { signal: watching.signal })) {
  const win = wins.find((each) => each.userId === userId);
  if (win) {
    console.log(`The live feed shows that ${win.maskedUserId} won ${win.title}.`);
    break;
  }
}
watching.abort();
