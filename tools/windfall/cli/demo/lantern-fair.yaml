# The campaign of the player's page, examples/player. An award of credit needs no title: the page shows its amount.
campaign: lantern-fair

awards:
  - {id: fair-points, credit: {min: 10, max: 50}}
  - {id: fair-jackpot, credit: {min: 888, max: 888}}
  - {id: fair-cash, credit: {min: 88, max: 88, unit: CNY}}
  - {id: fair-lantern, title: 花灯 Lantern, physical: {}}
  - {id: fair-teapot, title: 茶壶 Teapot, physical: {}}
  - {id: fair-voucher, title: 咖啡券 Coffee, code: {}}
  - {id: fair-thanks, nothing: {}}

strategies:
  - id: lantern-fair
    fallback: fair-points
    prizes:
      - {award: fair-lantern, rate: 10%, stock: 50}
      - {award: fair-points, rate: rest}
      - {award: fair-teapot, rate: 2%, stock: 5, unlock_after: 2}
      - {award: fair-cash, rate: 20%}
      - {award: fair-jackpot, rate: 3%}
      - {award: fair-thanks, rate: 20%}

activities:
  - id: lantern-fair
    strategy: lantern-fair
    free_per_day: 3
    skus:
      - {id: fair-spin, draws: 1, price: 20}

shop:
  - {id: fair-voucher, award: fair-voucher, price: 100, stock: 20}
  - {id: fair-lantern, award: fair-lantern, price: 200, stock: 30, purchase_limit: 2}
  - {id: fair-cash, award: fair-cash, price: 88}
  - {id: fair-teapot, award: fair-teapot, price: 2000, stock: 5}

rebates:
  - id: fair-check-in
    behavior: check_in_fair   # its own, so that the other campaign's check-in pays nothing here
    streaks: {cycle: 7}
    make_up: {price: 5, limit: 3}
    rewards:
      - {credit: 10}
      - {credit: 20, streak: {at: 3}}
      - {award: fair-lantern, streak: {at: 7}}
