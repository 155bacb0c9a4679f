# What release 0.2.0 added.
campaign: club
awards:
  - {id: mug, title: Mug, physical: {}, cost: 900, unit: CNY}
shop:
  - {id: mug, award: mug, price: 1, stock: 9}
lotteries:
  - {id: tombola, max_tickets: 3, tiers: [{id: first, award: mug}]}
  - {id: rained-off, tiers: [{id: first, award: mug}]}
