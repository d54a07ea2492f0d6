// The view after Finish: waiting for others, updating the results, and how that went.

import { currentView, showAlert, showConclusion, showView } from "./elements.js";
import { onStatus } from "./requests.js";

const STAGES = {
  waiting: ["Every answer is saved", "Someone else is still answering. The results are updated when they finish or close their page."],
  updating: ["Updating the results…", "Every answer is saved."],
  done: ["The results are up to date", "You can close this tab."],
  failed: ["The results were not updated", "Every answer is saved. Once the cause is mended, run the command again and press Finish."],
  silent: ["er has stopped", "Every answer is saved. The terminal says whether the results were updated."],
};

let shown = null;

function showEnding({ stage, message, conclusion }) {
  if (stage === shown && currentView() === "ending") return;
  shown = stage;
  showView("ending", ...STAGES[stage]);
  for (const part of document.querySelectorAll("header > :not(b)")) part.classList.toggle("ended", stage !== "waiting");
  showAlert(stage === "failed" ? message : "");
  if (conclusion) showConclusion({ ...conclusion, notes: [...conclusion.notes, `The results are in ${message}`] });
}

onStatus(({ ending }) => ending && showEnding(ending));

export function showSilence() {
  if (currentView() === "ending") showEnding({ stage: "silent" });
}
