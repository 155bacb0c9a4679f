package example;

import static example.Calls.call;
import static example.Calls.refusal;
import static example.Checks.await;
import static example.Checks.confirm;

import com.google.protobuf.Timestamp;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import windfall.api.activity.v1.*;
import windfall.api.activity.v1.ActivityServiceGrpc.ActivityServiceBlockingStub;
import windfall.api.award.v1.*;
import windfall.api.award.v1.AwardServiceGrpc.AwardServiceBlockingStub;
import windfall.api.credit.v1.*;
import windfall.api.credit.v1.CreditServiceGrpc.CreditServiceBlockingStub;
import windfall.api.rebate.v1.*;
import windfall.api.rebate.v1.RebateServiceGrpc.RebateServiceBlockingStub;

/** Plays examples/loyalty.yaml, as the user lin. */
record Loyalty(
    CreditServiceBlockingStub credit,
    ActivityServiceBlockingStub activity,
    AwardServiceBlockingStub award,
    RebateServiceBlockingStub rebate,
    String lin) {

  void joinTheProgramme() {
    earnExpiringPoints();
    refundAPart();
    buyAnItem();
    enterALottery();
    mendAStreak();
    readTheHistory();
    meetAFrozenUser();
  }

  void earnExpiringPoints() {
    call(credit::grant, GrantRequest.newBuilder().setRequestId("welcome").setUserId(lin).setAmount(300).build());
    var bonus = GrantRequest.newBuilder().setRequestId("bonus").setUserId(lin).setAmount(200)
        .setExpireTime(Timestamp.newBuilder().setSeconds(Instant.now().plus(Duration.ofDays(30)).getEpochSecond()));
    call(credit::grant, bonus.build());
    confirm(expiringNext() == 200, "%s has 500 points, and 200 of them expire in 30 days.", lin);
  }

  void refundAPart() {
    call(credit::spend, SpendRequest.newBuilder().setRequestId("order").setUserId(lin).setAmount(150).build());
    confirm(expiringNext() == 50, "An order of 150 takes the points that expire first.");

    var refund = RefundRequest.newBuilder().setUserId(lin).setSpendRequestId("order").setAmount(100);
    confirm(call(credit::refund, refund.setRequestId("return").build()).getBalance() == 450 && expiringNext() == 150,
        "A refund of 100 gives them back with their date.");
    var info = refusal(credit::refund, refund.setRequestId("another-return").build());
    confirm(info.getReason().equals("REFUND_TOO_LARGE"),
        "Another is refused, as %s are left.", info.getMetadataMap().get("left"));
  }

  void buyAnItem() {
    var shop = ListItemsRequest.newBuilder().setUserId(lin).setCampaign("loyalty");
    var listing = call(activity::listItems, shop.build()).getItems(0);
    confirm(!listing.hasRefusal(), "The shop offers: %s.", listing.getAward().getTitle());

    var order = RedeemRequest.newBuilder().setRequestId("mug").setUserId(lin).setItemId(listing.getItem().getId());
    var info = refusal(activity::redeem, order.clone().addExpectedPrices(Price.newBuilder().setAmount(1)).build());
    confirm(info.getReason().equals("PRICE_CHANGED"),
        "It is not sold for 1 point, but for %s.", info.getMetadataMap().get("price"));

    order.addAllExpectedPrices(listing.getItem().getPricesList()); // what the user was shown
    var winId = call(activity::redeem, order.build()).getDrawIds(0);
    var unclaimed = ListWinsRequest.newBuilder().setUserId(lin).setState(WinState.WIN_STATE_UNCLAIMED).build();
    await(() -> call(award::listWins, unclaimed).getWinsCount() == 1, "Win %s waits for an address.", winId);
  }

  void enterALottery() {
    var enter = EnterLotteryRequest.newBuilder()
        .setRequestId("tickets").setUserId(lin).setLotteryId("loyalty").setTickets(2);
    var entry = call(activity::enterLottery, enter.build());
    confirm(entry.getEntrant().getTickets() == 2, "%d points buy two tickets, under the alias %s.",
        entry.getPaid(0).getAmount(), entry.getEntrant().getAlias());
  }

  void mendAStreak() {
    var behavior = "check_in_loyalty";
    var today = call(rebate::checkIn, CheckInRequest.newBuilder().setUserId(lin).setBehavior(behavior).build());
    var yesterday = LocalDate.parse(today.getDay()).minusDays(1).toString();
    var calendar = GetCheckInCalendarRequest.newBuilder()
        .setUserId(lin).setBehavior(behavior).setFirstDay(yesterday).setDayCount(1);
    var terms = call(rebate::getCheckInCalendar, calendar.build()).getDays(0).getMakeUp();
    var makeUp = MakeUpCheckInRequest.newBuilder()
        .setRequestId("yesterday").setUserId(lin).setBehavior(behavior).setDay(yesterday)
        .addExpectedPrices(Price.newBuilder().setUnit(terms.getUnit()).setAmount(terms.getPrice()));
    var mended = call(rebate::makeUpCheckIn, makeUp.build());
    confirm(mended.getStreak() == 2, "Making up %s for %d points gives a streak of 2.", yesterday, mended.getPrice());
    await(() -> account().getBalance() == 230, "Each of the two days earns 5 points.");
  }

  void readTheHistory() {
    var request = ListHistoryRequest.newBuilder().setUserId(lin).setPageSize(4);
    var entries = new ArrayList<HistoryEntry>();
    do {
      var page = call(credit::listHistory, request.build());
      entries.addAll(page.getEntriesList());
      request.setPageToken(page.getNextPageToken());
    } while (!request.getPageToken().isEmpty()); // a short page need not be the last
    confirm(entries.size() == 9,
        "The history has 9 entries, read 4 at a time. The latest is: %s.", entries.get(0).getText());
  }

  void meetAFrozenUser() {
    var spend = SpendRequest.newBuilder().setRequestId(lin).setUserId("cheat").setAmount(1);
    var reason = refusal(credit::spend, spend.build()).getReason();
    confirm(reason.equals("USER_FROZEN"), "A frozen user is refused: %s.", reason);
  }

  long expiringNext() {
    return account().getNextExpiry().getAmount();
  }

  GetBalanceResponse account() {
    return call(credit::getBalance, GetBalanceRequest.newBuilder().setUserId(lin).build());
  }
}
