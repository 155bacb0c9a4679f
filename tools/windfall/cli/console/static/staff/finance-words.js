// The names of a statement's lines and columns. The English is the command line's.

import { t } from "../language.js";

const CHINESE = {
  amount: "金额",
  "brought forward": "期初在途",
  funded: "本期应付",
  paid: "已支付",
  returned: "已退回",
  "in flight": "期末在途",
  reversed: "已冲正",
  expired: "已过期",
  added: "增加",
  taken: "减少",
  "held by users": "用户持有",
  "held by companies": "企业持有",

  packets: "红包",
  prizes: "奖品",
  rebates: "返利",
  total: "合计",

  "in flight, in open packets": "在途：未领完的红包",
  "rebates past the budget, unpaid": "超出预算未发放的返利",
  "reversals' shortfall": "本期冲正的欠款",
  "earlier reversals' shortfall": "往期冲正的欠款",
  "draws sold": "售出的抽奖次数",
  "items sold": "售出的商品",
  "tickets sold": "售出的奖券",
  "make-ups sold": "售出的补签",
  "awarded by hand": "人工发放",
  "clawed back": "人工扣回",
  "granted by callers": "业务方发放",
  "granted by callers, and expired": "业务方发放后过期",
  "spent by callers, less refunds": "业务方扣减（已减退款）",

  pending: "等待发放",
  delivered: "已发放",
  unclaimed: "待填写地址",
  claimed: "待发货",
  failed: "发放失败",
  compensated: "已补偿",
  voided: "已作废",

  caller: "业务方",
  clawback: "人工扣回",
  enter: "购买奖券",
  exchange: "兑换抽奖次数",
  grab: "领取红包",
  "make up": "补签",
  packet: "发出红包",
  "packet return": "红包退回",
  prize: "奖品",
  rebate: "返利",
  redeem: "商城兑换",
  reversal: "返利冲正",
  void: "奖品作废",
};

export function term(name) {
  const words = name.replaceAll("_", " ");
  return t(words[0].toUpperCase() + words.slice(1), CHINESE[words] ?? words);
}
