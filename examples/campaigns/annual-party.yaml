# 年会抽奖: the staff list is imported from a sheet, and the host draws tier by tier.
campaign: annual-party

awards:
  - {id: party-laptop, title: 笔记本电脑, physical: {}, cost: 899900, unit: CNY}
  - {id: party-headphones, title: 降噪耳机, physical: {}, cost: 129900, unit: CNY}
  - {id: party-money, title: 现金红包, credit: {min: 8800, max: 18800, unit: CNY}}   # 88 to 188 yuan

lotteries:
  - id: annual-party
    title: 年会抽奖
    invited_only: true      # nobody enters themselves
    max_tickets: 3          # the sheet can give long-serving staff up to three
    # There is no draw_at, so nothing happens until the host runs `windfall lottery draw`.
    tiers:                  # the best first, in whatever order they are drawn
      - {id: first, title: 一等奖, award: party-laptop}
      - {id: second, title: 二等奖, award: party-headphones, winners: 3}
      - {id: third, title: 三等奖, award: party-money, winners: 10}
