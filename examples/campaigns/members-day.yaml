# A members' day: better odds for VIPs, one big prize a person, and 20 phones for both wheels and the shop.
campaign: members-day

awards:
  - {id: members-phone, title: Phone, physical: {}, cost: 299900, unit: CNY}
  - {id: members-earbuds, title: Earbuds, physical: {}, cost: 19900, unit: CNY}
  - {id: members-points, title: Points, credit: {min: 5, max: 50}}

stocks:
  - {id: members-phones, total: 20}
  - {id: members-earbuds, total: 300}

strategies:
  - id: members-odds
    prizes:
      - {award: members-phone, rate: 0.1%, shared_stock: members-phones, tree: one-each}
      - {award: members-earbuds, rate: 2%, shared_stock: members-earbuds, tree: one-each}
      - {award: members-points, rate: rest}
    trees:
      - id: one-each
        nodes:
          - {name: first, max_wins: 1, among: [members-phone, members-earbuds], per: month, pass: in-stock, fail: sorry}
          - {name: in-stock, stock: {}, fail: sorry}
          - {name: sorry, award: members-points}
  - id: members-vip-odds
    prizes:
      - {award: members-phone, rate: 1%, shared_stock: members-phones, tree: one-each}
      - {award: members-earbuds, rate: 10%, shared_stock: members-earbuds, tree: one-each}
      - {award: members-points, rate: rest}
    trees:
      - id: one-each
        nodes:
          - {name: first, max_wins: 1, among: [members-phone, members-earbuds], per: month, pass: in-stock, fail: sorry}
          - {name: in-stock, stock: {}, fail: sorry}
          - {name: sorry, award: members-points}

activities:
  - id: members-day
    title: Members' day
    segments: [member, vip]
    strategy: members-odds
    segment_odds:
      - {segment: vip, strategy: members-vip-odds}
    free_per_day: 3
    skus:
      - {id: members-vip-pack, draws: 100, price: 5000, segments: [vip]}

shop:
  - {id: members-phone, award: members-phone, price: 300000, shared_stock: members-phones, segments: [vip]}
