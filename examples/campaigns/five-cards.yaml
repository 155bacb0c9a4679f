# 集五福: collect five cards, and trade the set for a prize.
campaign: five-cards

# Each card is a unit of credit, so a user's cards are balances, and a red packet can give one to a friend.
units:
  - {id: card-aiguo, title: 爱国福}
  - {id: card-fuqiang, title: 富强福}
  - {id: card-hexie, title: 和谐福}
  - {id: card-youshan, title: 友善福}
  - {id: card-jingye, title: 敬业福}

awards:
  - {id: aiguo, title: 爱国福, credit: {min: 1, unit: card-aiguo}}
  - {id: fuqiang, title: 富强福, credit: {min: 1, unit: card-fuqiang}}
  - {id: hexie, title: 和谐福, credit: {min: 1, unit: card-hexie}}
  - {id: youshan, title: 友善福, credit: {min: 1, unit: card-youshan}}
  - {id: jingye, title: 敬业福, credit: {min: 1, unit: card-jingye}}
  - {id: lucky-money, title: 五福红包, credit: {min: 168, max: 888, unit: CNY}}   # 1.68 to 8.88 yuan

strategies:
  - id: five-cards
    prizes:
      - {award: aiguo, rate: 24%}
      - {award: fuqiang, rate: 24%}
      - {award: hexie, rate: 24%}
      - {award: youshan, rate: 24%}
      - {award: jingye, rate: 4%}       # the rare one, which friends ask each other for
    pity:
      - {awards: [jingye], within: 30}  # but nobody draws more than 30 times for it

activities:
  - {id: five-cards, title: 集五福, strategy: five-cards, free_per_day: 10}

# The price is one of each card. A buyer who lacks any of them keeps the rest.
shop:
  - id: full-set
    title: 五福合成
    award: lucky-money
    price: {card-aiguo: 1, card-fuqiang: 1, card-hexie: 1, card-youshan: 1, card-jingye: 1}
    stock: 10000
    purchase_limit: 1
