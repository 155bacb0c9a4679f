# A gacha banner: a featured five-star with soft and hard pity, and four stars or better in every ten pulls.
campaign: gacha

awards:
  - {id: gacha-comet, title: ★★★★★ Comet Knight, code: {}}
  - {id: gacha-standard, title: ★★★★★ Standard hero, code: {}}
  - {id: gacha-four, title: ★★★★ Companion, code: {}}
  - {id: gacha-three, title: ★★★ Stardust, credit: {min: 15}}

strategies:
  - id: gacha
    prizes:
      - {award: gacha-comet, rate: 0.3%}
      - {award: gacha-standard, rate: 0.3%}
      - {award: gacha-four, rate: 5.1%}
      - {award: gacha-three, rate: rest}
    pity:
      # 1.6% of all pulls are five-stars. After the standard one, the next is the featured one.
      - awards: [gacha-comet, gacha-standard]
        featured: [gacha-comet]
        soft_from: 74
        soft_step: 6%
        within: 90
      - awards: [gacha-four]
        also_reset_by: [gacha-comet, gacha-standard]
        within: 10

activities:
  - id: gacha
    title: Comet Knight banner
    strategy: gacha
    skus:
      - {id: gacha-single, draws: 1, price: 160}
      - {id: gacha-ten, draws: 10, price: 1600}
