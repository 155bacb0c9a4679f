# 七日签到: a reward for each day of a week, with make-ups and a task.
campaign: seven-days

budgets:
  - {total: 1000000}

awards:
  - {id: seven-days-mug, title: 签到马克杯, physical: {}}

rebates:
  - id: seven-days
    title: 七日签到
    behavior: check_in
    streaks: {cycle: 7}                     # day 8 is day 1 again
    make_up: {price: 10, limit: 3}          # 补签: three a month, for any of the last 7 days
    rewards:
      - {credit: 5}                         # every day
      - {credit: 10, streak: {at: 3}}
      - {credit: 20, up_to: 88, streak: {at: 7}}
      - {award: seven-days-mug, days_in_month: 25}   # in a row or not

  - id: seven-days-share
    title: 每周分享三次
    behavior: share
    task: {times: 3, per: week}
    rewards: [{credit: 30}]
