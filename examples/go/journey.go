// The journey, from Go: red packets, a check-in, ten draws and a refusal. loyalty.go has the rest.
package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"sync"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	activityv1 "example.com/journey/gen/windfall/api/activity/v1"
	awardv1 "example.com/journey/gen/windfall/api/award/v1"
	creditv1 "example.com/journey/gen/windfall/api/credit/v1"
	rebatev1 "example.com/journey/gen/windfall/api/rebate/v1"
	redpacketv1 "example.com/journey/gen/windfall/api/redpacket/v1"
)

var (
	credit    = creditv1.NewCreditServiceClient(connect("credit"))
	redpacket = redpacketv1.NewRedPacketServiceClient(connect("redpacket"))
	rebate    = rebatev1.NewRebateServiceClient(connect("rebate"))
	activity  = activityv1.NewActivityServiceClient(connect("activity"))
	award     = awardv1.NewAwardServiceClient(connect("award"))

	// New users each time. A request id is scoped to its user, so the ids below need no more than a name.
	run = rand.Text()[:8]
	mei = "mei-" + run
)

func main() {
	ctx := context.Background()
	shareAPacket(ctx)
	letAPacketExpire(ctx)
	earnDraws(ctx)
	winPrizes(ctx)
	beRefused(ctx)
	joinTheProgramme(ctx)
}

func shareAPacket(ctx context.Context) {
	welcome := &creditv1.GrantRequest{RequestId: "welcome", UserId: mei, Amount: 2000}
	confirm(must(credit.Grant(ctx, welcome)).Balance == 2000, "%s is granted 2000 points.", mei)
	confirm(must(credit.Grant(ctx, welcome)).Replayed && balance(ctx, mei) == 2000,
		"The same request again grants no more.")

	packet := must(redpacket.Send(ctx, &redpacketv1.SendRequest{
		RequestId: "new-year", SenderId: mei, Total: 1000, Count: 5, Greeting: "恭喜发财",
	})).Packet
	grabs := make([]*redpacketv1.GrabResponse, 12)
	var crowd sync.WaitGroup
	for n := range grabs {
		crowd.Go(func() {
			grabs[n] = must(redpacket.Grab(ctx, &redpacketv1.GrabRequest{PacketId: packet.Id, UserId: guest(n)}))
		})
	}
	crowd.Wait()

	won := map[string]int64{}
	var total, most int64
	for n, grab := range grabs {
		if grab.Outcome == redpacketv1.Outcome_OUTCOME_WON { // losing is an outcome, not an error
			won[guest(n)], total, most = grab.Amount, total+grab.Amount, max(most, grab.Amount)
		}
	}
	confirm(len(won) == 5 && total == 1000, "12 grab at packet %s, and 5 share its 1000.", packet.Id)
	for user, amount := range won {
		await(func() bool { return balance(ctx, user) == amount }, "  %s is credited %d.", user, amount)
	}
	luckiest := must(redpacket.GetPacket(ctx, &redpacketv1.GetPacketRequest{PacketId: packet.Id})).Packet.Luckiest
	confirm(won[luckiest.GetUserId()] == most, "The luckiest is %s, with %d.", luckiest.GetUserId(), most)
}

func letAPacketExpire(ctx context.Context) {
	packet := must(redpacket.Send(ctx, &redpacketv1.SendRequest{
		RequestId: "brief", SenderId: mei, Total: 500, Count: 5, Ttl: durationpb.New(time.Second),
	})).Packet
	// The amount is 0 if even this grab comes too late.
	grabbed := must(redpacket.Grab(ctx, &redpacketv1.GrabRequest{PacketId: packet.Id, UserId: guest(0)})).Amount
	await(func() bool { return balance(ctx, mei) == 1000-grabbed },
		"Packet %s expires, and %d of its 500 go back.", packet.Id, 500-grabbed)
}

func earnDraws(ctx context.Context) {
	before := balance(ctx, mei)
	day := must(rebate.CheckIn(ctx, &rebatev1.CheckInRequest{UserId: mei})).Day
	await(func() bool {
		quota := must(activity.GetQuota(ctx, &activityv1.GetQuotaRequest{UserId: mei, ActivityId: "spring"})).Quota
		return quota.TotalLeft == 1 && balance(ctx, mei) == before+10
	}, "Checking in on %s earns 10 points and a draw.", day)

	bought := must(activity.Exchange(ctx, &activityv1.ExchangeRequest{
		RequestId: "more-draws", UserId: mei, SkuId: "fifty-draws",
	}))
	confirm(bought.Quota.TotalLeft == 51 && balance(ctx, mei) == before+10-bought.Price,
		"%d points buy 50 more.", bought.Price)
}

func winPrizes(ctx context.Context) {
	before := balance(ctx, mei)
	results := must(activity.Draw(ctx, &activityv1.DrawRequest{
		RequestId: "ten-draws", UserId: mei, ActivityId: "spring", Count: 10,
	})).Results
	confirm(len(results) == 10, "One call makes ten draws.")
	var prizes int64
	for _, result := range results {
		await(func() bool {
			wins := must(award.ListWins(ctx, &awardv1.ListWinsRequest{UserId: mei})).Wins
			return slices.ContainsFunc(wins, func(win *awardv1.Win) bool { return win.DrawId == result.DrawId })
		}, "  Draw %d is recorded: %s.", result.DrawNumber, result.Title)
		prizes += result.Amount
	}
	await(func() bool { return balance(ctx, mei) == before+prizes }, "The credit prizes are paid: %d points.", prizes)
}

func beRefused(ctx context.Context) {
	info := refusal(credit.Spend(ctx, &creditv1.SpendRequest{RequestId: "too-much", UserId: mei, Amount: 1_000_000}))
	confirm(info.GetReason() == "INSUFFICIENT_CREDIT", "Spending a million is refused: %s, with a balance of %s.",
		info.GetReason(), info.GetMetadata()["balance"])
}

func balance(ctx context.Context, user string) int64 {
	return must(credit.GetBalance(ctx, &creditv1.GetBalanceRequest{UserId: user})).Balance
}

func guest(n int) string { return fmt.Sprintf("guest%d-%s", n, run) }
