# Only what release 0.1.0 knows. Each user wins a lamp, then a voucher, and from then on points.
campaign: wheel
budgets: [{total: 1000}]
awards:
  - {id: lamp, title: Lamp, physical: {}, cost: 4500, unit: CNY}
  - {id: voucher, title: Voucher, code: {}}
  - {id: points, title: Points, credit: {min: 5, max: 5}}
strategies:
  - id: wheel
    fallback: points
    blacklist: {award: points, users: [cheat]}
    prizes:
      - {award: lamp, weight: 1, stock: 9}
      - {award: voucher, weight: 1, stock: 9}
      - {award: points, weight: 1}
    milestones: [{at: 1, awards: [lamp]}, {at: 2, awards: [voucher]}, {from: 3, awards: [points]}]
    pity: [{awards: [lamp], within: 50}]
activities:
  - {id: wheel, strategy: wheel, skus: [{id: spins, draws: 3, price: 1, stock: 99}]}
rains:
  - {id: midnight, company: acme, total: 100, count: 10}
rebates:
  - {id: daily, behavior: check_in, rewards: [{credit: 10}, {sku: spins}]}
  - {id: cashback, behavior: payment, rewards: [{credit: 20}]}
