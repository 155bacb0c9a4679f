package example;

import static example.Calls.call;
import static example.Calls.connect;
import static example.Calls.refusal;
import static example.Checks.await;
import static example.Checks.confirm;
import static java.util.stream.Collectors.toMap;

import com.google.protobuf.Duration;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import windfall.api.activity.v1.*;
import windfall.api.activity.v1.ActivityServiceGrpc.ActivityServiceBlockingStub;
import windfall.api.award.v1.*;
import windfall.api.award.v1.AwardServiceGrpc.AwardServiceBlockingStub;
import windfall.api.credit.v1.*;
import windfall.api.credit.v1.CreditServiceGrpc.CreditServiceBlockingStub;
import windfall.api.rebate.v1.*;
import windfall.api.rebate.v1.RebateServiceGrpc.RebateServiceBlockingStub;
import windfall.api.redpacket.v1.*;
import windfall.api.redpacket.v1.RedPacketServiceGrpc.RedPacketServiceBlockingStub;

/** The journey, from Java: red packets and their events, a check-in, ten draws and a refusal. */
public final class Journey {
  final CreditServiceBlockingStub credit = CreditServiceGrpc.newBlockingStub(connect("credit"));
  final RedPacketServiceBlockingStub redpacket = RedPacketServiceGrpc.newBlockingStub(connect("redpacket"));
  final RebateServiceBlockingStub rebate = RebateServiceGrpc.newBlockingStub(connect("rebate"));
  final ActivityServiceBlockingStub activity = ActivityServiceGrpc.newBlockingStub(connect("activity"));
  final AwardServiceBlockingStub award = AwardServiceGrpc.newBlockingStub(connect("award"));

  // New users each time. A request id is scoped to its user, so the ids below need no more than a name.
  final String run = UUID.randomUUID().toString().substring(0, 8);
  final String mei = "mei-" + run;

  public static void main(String[] arguments) throws Exception {
    var journey = new Journey();
    try (var events = new Events()) {
      journey.shareAPacket(events);
    }
    journey.letAPacketExpire();
    journey.earnDraws();
    journey.winPrizes();
    journey.beRefused();
    new Loyalty(journey.credit, journey.activity, journey.award, journey.rebate, "lin-" + journey.run)
        .joinTheProgramme();
  }

  void shareAPacket(Events events) throws Exception {
    var welcome = GrantRequest.newBuilder().setRequestId("welcome").setUserId(mei).setAmount(2000).build();
    confirm(call(credit::grant, welcome).getBalance() == 2000, "%s is granted 2000 points.", mei);
    confirm(call(credit::grant, welcome).getReplayed() && balance(mei) == 2000,
        "The same request again grants no more.");

    var send = SendRequest.newBuilder()
        .setRequestId("new-year").setSenderId(mei).setTotal(1000).setCount(5).setGreeting("恭喜发财");
    var packetId = call(redpacket::send, send.build()).getPacket().getId();
    var won = grabAtOnce(packetId, 12);
    confirm(won.size() == 5 && won.values().stream().reduce(0L, Long::sum) == 1000,
        "12 grab at packet %s, and 5 share its 1000.", packetId);
    won.forEach((user, amount) -> await(() -> balance(user) == amount, "  %s is credited %d.", user, amount));

    var read = GetPacketRequest.newBuilder().setPacketId(packetId).build();
    var luckiest = call(redpacket::getPacket, read).getPacket().getLuckiest();
    confirm(Collections.max(won.values()).equals(won.get(luckiest.getUserId())),
        "The luckiest is %s, with %d.", luckiest.getUserId(), luckiest.getAmount());

    var heard = events.grabsOf(packetId, won.size()).stream()
        .collect(toMap(PacketGrabbed::getUserId, PacketGrabbed::getAmount));
    confirm(heard.equals(won), "Kafka has a PacketGrabbed for each winner: %s.", heard);
  }

  /** Gives each winner's share. */
  Map<String, Long> grabAtOnce(String packetId, int crowd) {
    var grabs = new TreeMap<String, CompletableFuture<GrabResponse>>();
    for (int n = 0; n < crowd; n++) {
      var user = guest(n);
      grabs.put(user, CompletableFuture.supplyAsync(() -> grab(packetId, user), task -> new Thread(task).start()));
    }
    var won = new TreeMap<String, Long>();
    grabs.forEach((user, grab) -> {
      if (grab.join().getOutcome() == Outcome.OUTCOME_WON) { // losing is an outcome, not an error
        won.put(user, grab.join().getAmount());
      }
    });
    return won;
  }

  void letAPacketExpire() {
    var send = SendRequest.newBuilder()
        .setRequestId("brief").setSenderId(mei).setTotal(500).setCount(5)
        .setTtl(Duration.newBuilder().setSeconds(1));
    var packetId = call(redpacket::send, send.build()).getPacket().getId();
    long grabbed = grab(packetId, guest(0)).getAmount(); // 0 if even this comes too late
    await(() -> balance(mei) == 1000 - grabbed,
        "Packet %s expires, and %d of its 500 go back.", packetId, 500 - grabbed);
  }

  void earnDraws() {
    long before = balance(mei);
    var day = call(rebate::checkIn, CheckInRequest.newBuilder().setUserId(mei).build()).getDay();
    var quota = GetQuotaRequest.newBuilder().setUserId(mei).setActivityId("spring").build();
    await(() -> call(activity::getQuota, quota).getQuota().getTotalLeft() == 1 && balance(mei) == before + 10,
        "Checking in on %s earns 10 points and a draw.", day);

    var exchange = ExchangeRequest.newBuilder().setRequestId("more-draws").setUserId(mei).setSkuId("fifty-draws");
    var bought = call(activity::exchange, exchange.build());
    confirm(bought.getQuota().getTotalLeft() == 51 && balance(mei) == before + 10 - bought.getPrice(),
        "%d points buy 50 more.", bought.getPrice());
  }

  void winPrizes() {
    long before = balance(mei);
    var draw = DrawRequest.newBuilder()
        .setRequestId("ten-draws").setUserId(mei).setActivityId("spring").setCount(10);
    var results = call(activity::draw, draw.build()).getResultsList();
    confirm(results.size() == 10, "One call makes ten draws.");
    for (var result : results) {
      await(() -> isRecorded(result), "  Draw %d is recorded: %s.", result.getDrawNumber(), result.getTitle());
    }
    long prizes = results.stream().mapToLong(DrawResult::getAmount).sum();
    await(() -> balance(mei) == before + prizes, "The credit prizes are paid: %d points.", prizes);
  }

  void beRefused() {
    var spend = SpendRequest.newBuilder().setRequestId("too-much").setUserId(mei).setAmount(1_000_000);
    var info = refusal(credit::spend, spend.build());
    confirm(info.getReason().equals("INSUFFICIENT_CREDIT"),
        "Spending a million is refused: %s, with a balance of %s.",
        info.getReason(), info.getMetadataMap().get("balance"));
  }

  GrabResponse grab(String packetId, String user) {
    return call(redpacket::grab, GrabRequest.newBuilder().setPacketId(packetId).setUserId(user).build());
  }

  boolean isRecorded(DrawResult result) {
    var wins = call(award::listWins, ListWinsRequest.newBuilder().setUserId(mei).build()).getWinsList();
    return wins.stream().anyMatch(win -> win.getDrawId().equals(result.getDrawId()));
  }

  long balance(String user) {
    return call(credit::getBalance, GetBalanceRequest.newBuilder().setUserId(user).build()).getBalance();
  }

  String guest(int n) {
    return "guest" + n + "-" + run;
  }
}
