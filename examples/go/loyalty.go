package main

import (
	"context"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	activityv1 "example.com/journey/gen/windfall/api/activity/v1"
	awardv1 "example.com/journey/gen/windfall/api/award/v1"
	creditv1 "example.com/journey/gen/windfall/api/credit/v1"
	rebatev1 "example.com/journey/gen/windfall/api/rebate/v1"
)

var lin = "lin-" + run

// joinTheProgramme plays ../loyalty.yaml.
func joinTheProgramme(ctx context.Context) {
	earnExpiringPoints(ctx)
	refundAPart(ctx)
	buyAnItem(ctx)
	enterALottery(ctx)
	mendAStreak(ctx)
	readTheHistory(ctx)
	meetAFrozenUser(ctx)
}

func earnExpiringPoints(ctx context.Context) {
	must(credit.Grant(ctx, &creditv1.GrantRequest{RequestId: "welcome", UserId: lin, Amount: 300}))
	must(credit.Grant(ctx, &creditv1.GrantRequest{
		RequestId: "bonus", UserId: lin, Amount: 200, ExpireTime: timestamppb.New(time.Now().AddDate(0, 0, 30)),
	}))
	confirm(expiringNext(ctx) == 200, "%s has 500 points, and 200 of them expire in 30 days.", lin)
}

func refundAPart(ctx context.Context) {
	must(credit.Spend(ctx, &creditv1.SpendRequest{RequestId: "order", UserId: lin, Amount: 150}))
	confirm(expiringNext(ctx) == 50, "An order of 150 takes the points that expire first.")

	refund := &creditv1.RefundRequest{RequestId: "return", UserId: lin, SpendRequestId: "order", Amount: proto.Int64(100)}
	confirm(must(credit.Refund(ctx, refund)).Balance == 450 && expiringNext(ctx) == 150,
		"A refund of 100 gives them back with their date.")
	refund.RequestId = "another-return"
	info := refusal(credit.Refund(ctx, refund))
	confirm(info.GetReason() == "REFUND_TOO_LARGE", "Another is refused, as %s are left.", info.GetMetadata()["left"])
}

func buyAnItem(ctx context.Context) {
	listing := must(activity.ListItems(ctx, &activityv1.ListItemsRequest{UserId: lin, Campaign: "loyalty"})).Items[0]
	confirm(listing.Refusal == nil, "The shop offers: %s.", listing.Award.Title)

	order := &activityv1.RedeemRequest{
		RequestId: "mug", UserId: lin, ItemId: listing.Item.Id, ExpectedPrices: []*creditv1.Price{{Amount: 1}},
	}
	info := refusal(activity.Redeem(ctx, order))
	confirm(info.GetReason() == "PRICE_CHANGED", "It is not sold for 1 point, but for %s.", info.GetMetadata()["price"])

	order.ExpectedPrices = listing.Item.Prices // what the user was shown
	win := &awardv1.GetWinRequest{UserId: lin, DrawId: must(activity.Redeem(ctx, order)).DrawIds[0]}
	await(func() bool {
		found, _ := award.GetWin(ctx, win) // NOT_FOUND until its event arrives
		return found.GetWin().GetState() == awardv1.WinState_WIN_STATE_UNCLAIMED
	}, "Win %s waits for an address.", win.DrawId)
}

func enterALottery(ctx context.Context) {
	entry := must(activity.EnterLottery(ctx, &activityv1.EnterLotteryRequest{
		RequestId: "tickets", UserId: lin, LotteryId: "loyalty", Tickets: 2,
	}))
	confirm(entry.Entrant.Tickets == 2, "%d points buy two tickets, under the alias %s.",
		entry.Paid[0].Amount, entry.Entrant.Alias)
}

func mendAStreak(ctx context.Context) {
	const behavior = "check_in_loyalty"
	today := must(rebate.CheckIn(ctx, &rebatev1.CheckInRequest{UserId: lin, Behavior: behavior})).Day
	yesterday := must(time.Parse(time.DateOnly, today)).AddDate(0, 0, -1).Format(time.DateOnly)
	terms := must(rebate.GetCheckInCalendar(ctx, &rebatev1.GetCheckInCalendarRequest{
		UserId: lin, Behavior: behavior, FirstDay: yesterday, DayCount: 1,
	})).Days[0].MakeUp
	mended := must(rebate.MakeUpCheckIn(ctx, &rebatev1.MakeUpCheckInRequest{
		RequestId: "yesterday", UserId: lin, Behavior: behavior, Day: yesterday,
		ExpectedPrices: []*creditv1.Price{{Unit: terms.Unit, Amount: terms.Price}},
	}))
	confirm(mended.Streak == 2, "Making up %s for %d points gives a streak of 2.", yesterday, mended.Price)
	await(func() bool { return balance(ctx, lin) == 230 }, "Each of the two days earns 5 points.")
}

func readTheHistory(ctx context.Context) {
	request := &creditv1.ListHistoryRequest{UserId: lin, PageSize: 4}
	var entries []*creditv1.HistoryEntry
	for more := true; more; more = request.PageToken != "" { // a short page need not be the last
		page := must(credit.ListHistory(ctx, request))
		entries, request.PageToken = append(entries, page.Entries...), page.NextPageToken
	}
	confirm(len(entries) == 9, "The history has 9 entries, read 4 at a time. The latest is: %s.", entries[0].Text)
}

func meetAFrozenUser(ctx context.Context) {
	info := refusal(credit.Spend(ctx, &creditv1.SpendRequest{RequestId: run, UserId: "cheat", Amount: 1}))
	confirm(info.GetReason() == "USER_FROZEN", "A frozen user is refused: %s.", info.GetReason())
}

func expiringNext(ctx context.Context) int64 {
	return must(credit.GetBalance(ctx, &creditv1.GetBalanceRequest{UserId: lin})).NextExpiry.GetAmount()
}
