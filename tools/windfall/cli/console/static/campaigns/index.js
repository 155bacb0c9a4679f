// The views of those who run campaigns.

import { t } from "../language.js";
import { showCodes } from "./codes.js";
import { showEnding } from "./end.js";
import { showCopy, showFile, showNewFile } from "./file.js";
import { showForm } from "./form.js";
import { showList } from "./list.js";
import { showLottery } from "./lottery.js";
import { showCampaign } from "./page.js";

const [READ, CHANGE] = ["activity.GetActivity", "activity.PutActivity"];
const title = () => t("Campaigns", "营销活动");
const under = (name, needs, render) => ({ name, title, needs, render, under: "campaigns" });

export const VIEWS = [
  { name: "campaigns", title, needs: READ, render: showList },
  under("campaign", READ, showCampaign),
  under("campaign-form", CHANGE, showForm),
  under("campaign-file", READ, showFile),
  under("campaign-new", CHANGE, showNewFile),
  under("campaign-copy", CHANGE, showCopy),
  under("campaign-end", "activity.EndCampaign", showEnding),
  under("codes", "award.AddCodes", showCodes),
  under("lottery", READ, showLottery),
];
