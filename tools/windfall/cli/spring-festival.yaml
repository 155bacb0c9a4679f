# A Spring Festival campaign: check in for points and a draw, buy more draws with the points, spin the wheel.
# `windfall apply spring-festival.yaml --dry-run` shows what it would change.
campaign: spring-festival

# What can be won, and what one costs us, in fen.
awards:
  - {id: some-points, title: 随机积分, credit: {min: 1, max: 100}}
  - {id: one-point, title: 1 积分, credit: {min: 1, max: 1}}
  - {id: member-card, title: 会员卡, code: {}, cost: 1500, unit: CNY}
  - {id: desk-lamp, title: 台灯, physical: {}, cost: 6900, unit: CNY}
  - {id: console, title: 游戏机, physical: {}, cost: 249900, unit: CNY}
  - {id: thanks, title: 谢谢参与, nothing: {}}

# How often each is won. The rates total exactly 100%; `rest` takes what the others leave.
strategies:
  - id: spring
    # Whoever lands on a locked or sold-out prize gets this instead.
    fallback: some-points
    prizes:
      # `stock` is a lifetime total: applying the file again never refills it.
      - {award: member-card, rate: 3%, stock: 100}
      # `unlock_after` counts the draws that the user has already made that day.
      - {award: desk-lamp, rate: 3%, stock: 100, unlock_after: 1}
      - {award: console, rate: 0.03%, stock: 2, unlock_after: 3}
      - {award: thanks, rate: 15%}
      - {award: some-points, rate: rest}
    # Everyone's tenth draw lands on a card or a lamp.
    milestones:
      - {at: 10, awards: [member-card, desk-lamp]}
    # These users win one point, every time.
    blacklist: {award: one-point, users: [user001, user002]}

# When the wheel turns, and the bundles (SKUs) in which draws come.
activities:
  - id: spring
    title: 新春抽奖
    strategy: spring
    state: open
    timezone: Asia/Shanghai
    begins: 2026-01-01 00:00
    ends: 2036-01-01 00:00
    skus:
      # Without a price it can't be bought; the rebates below give it away.
      - {id: daily-draw, draws: 1}
      - {id: one-draw, draws: 1, price: 5, stock: 100000}
      - {id: fifty-draws, draws: 50, per_day: 20, price: 100, stock: 1000}

# What users earn by checking in, and by paying 1,000 or more.
rebates:
  - {id: spring-check-in, behavior: check_in, rewards: [{credit: 10}, {sku: daily-draw}]}
  - {id: spring-payment, behavior: payment, min_amount: 1000, state: open, rewards: [{sku: daily-draw}]}
