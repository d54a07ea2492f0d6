// The pair on the card, and the buttons that answer it. The questions and the earlier answers share them.

import { $, showAlert, showCard } from "./elements.js";
import { call } from "./requests.js";

export const LABELS = { yes: 1, no: 0, unsure: -1 };
export const WORDS = { 1: "Same", 0: "Different", "-1": "Unsure" };

let shown = null;

export function showPair(pair) {
  shown = pair;
  for (const name in LABELS) $(name).disabled = !pair;
  if (pair) showCard(pair);
}

// Returns the reply, or nothing if the pair has got another answer since it was shown.
export async function answer(label) {
  const reply = await call("answer", { key: shown.key, label, was: shown.label });
  if (reply.conflict) {
    shown = reply.conflict;
    $("last").textContent = "";
    const warning = `This pair has been answered “${WORDS[shown.label]}” since it was shown here, so “${WORDS[label]}” was not saved.`;
    return showAlert(`${warning} Answer again to keep that or to change it.`, "warning");
  }
  if (reply.repeated) showAlert(`The last pair had been answered “${WORDS[label]}” already, so nothing was added.`, "warning");
  $("last").textContent = `Saved: ${WORDS[label].toLowerCase()} (${shown.ids.join(" and ")})`;
  return reply;
}
