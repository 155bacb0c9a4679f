# What the Go and Java clients' loyalty programme plays: a shop, a lottery, and a check-in with make-ups.
campaign: loyalty

awards:
  - {id: loyalty-mug, title: A mug, physical: {}}

shop:
  - {id: loyalty-mug, award: loyalty-mug, price: 200, purchase_limit: 1}

lotteries:
  - {id: loyalty, price: 10, max_tickets: 5, tiers: [{award: loyalty-mug}]}

rebates:
  - {id: loyalty, behavior: check_in_loyalty, rewards: [{credit: 5}], make_up: {price: 10, limit: 3}}
