// An award's pool of codes: adding a file's codes to it, or withdrawing them.

import { rpc } from "../api.js";
import { fill, h } from "../dom.js";
import { count, some } from "../format.js";
import { t } from "../language.js";
import { card, field, heading, loading, select } from "../ui.js";
import { terms, trail } from "./parts.js";
import { listUploader } from "./uploading.js";

export function showCodes({ award: awardId = "" }) {
  const place = h("", trail());
  async function load() {
    const [{ award }, pool] = await Promise.all(
      ["GetAward", "GetCodePool"].map((name) => rpc(`award.${name}`, { awardId })),
    );
    fill(place, trail(award.campaign));
    const counts = terms(
      [t("Left", "剩余"), count(pool.codesLeft)],
      [t("Added", "已导入"), count(pool.codesAdded)],
      [t("Withdrawn", "已撤回"), count(pool.codesWithdrawn)],
      [t("Wins waiting", "待发码"), count(pool.winsWaiting)],
    );
    return [
      card(award.title || awardId, h(".figures", counts)),
      card(t("Upload a file", "上传文件"), uploader(awardId)),
    ];
  }
  return [place, heading(t(`Codes of ${awardId}`, `${awardId} 的兑换码`)), loading(load)];
}

function uploader(awardId) {
  const mode = select(
    {},
    {
      add: t("Add them", "导入"),
      restore: t("Add them, and put back any that were withdrawn", "导入，并恢复已撤回的码"),
      remove: t("Withdraw them", "撤回"),
    },
  );
  return listUploader({
    endpoint: "upload_codes",
    controls: field(t("What to do with its codes", "如何处理文件中的码"), mode),
    readRequest: () => ({ award_id: awardId, remove: mode.value === "remove", restore: mode.value === "restore" }),
    explain: (done, request, file) => (request.remove ? withdrawal(done) : addition(done, file)),
  });
}

function addition({ added_count: added, restored_count: restored, still_withdrawn_count: withdrawn }, file) {
  const held = file.count - added - restored - withdrawn;
  return {
    changes: added + restored,
    verb: t("Add the codes", "导入兑换码"),
    effect: t(
      "Wins that wait get them at once. A code that has been won can't be taken back.",
      "待发码的中奖会立即领到。已发出的码无法收回。",
    ),
    facts: [
      [t("New", "新增"), count(added)],
      [t("To be put back", "将恢复"), restored && count(restored)],
      [t("In the pool already", "已在池中"), held && count(held)],
      [t("Withdrawn earlier", "此前已撤回"), withdrawn && count(withdrawn)],
    ],
  };
}

const withdrawal = (done) => ({
  changes: done.withdrawn_count,
  verb: t("Withdraw the codes", "撤回兑换码"),
  effect: t("Nobody can win them, unless they are put back.", "除非恢复，这些码不会再发出。"),
  facts: [
    [t("To be withdrawn", "将撤回"), count(done.withdrawn_count)],
    [t("Withdrawn earlier", "此前已撤回"), done.already_withdrawn_count && count(done.already_withdrawn_count)],
    [t("Never in the pool", "不在池中"), some(done.unknown_codes)],
    [
      t("Won, and kept by their winners", "已发出，不会收回"),
      some(done.given_codes.map((each) => `${each.code} (${each.user_id})`)),
    ],
  ],
});
