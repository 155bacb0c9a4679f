// What to change in your copy. The gateway is never read from the address, or a link could send a token elsewhere.

export const config = {
  gateway: "", // such as "https://rewards.example.com"; empty means the host that serves this page
  campaign: "lantern-fair", // whose wheel, shop and prizes to show
  checkIn: "check_in_fair", // the behaviour of its check-in; most campaigns use "check_in"
  packets: [], // the ids of rains or packets to show to everyone, beside those in the address
  title: { en: "Lantern Fair", zh: "元宵灯会" },
};
