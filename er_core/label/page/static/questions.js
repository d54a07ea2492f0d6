// The view that asks the next question or, when none is left, shows what the answers came to.

import { answer, showPair } from "./answering.js";
import { currentView, showConclusion, showNote, showView } from "./elements.js";
import { call, onStatus } from "./requests.js";

const NOTES = {
  label: "Each answer teaches the model. Differences are highlighted.",
  review: "These pairs were too doubtful to keep at the precision that you asked for.",
  audit: "A random sample, so many are easy. The figures appear when you finish.",
};

let asking = false;

function showProgress({ progress, purpose }) {
  if (!asking || currentView() !== "questions") return;
  showNote(progress?.answers ? progress.text : NOTES[purpose], progress?.settled ? "settled" : "");
}

export async function showQuestion({ question, status }) {
  asking = Boolean(question);
  showView("questions", asking ? "Are these the same?" : "There is nothing left to ask", asking ? "" : "Working out the result…");
  showPair(question);
  if (asking) return showProgress(status);
  showConclusion((await call("conclusion")).conclusion);
  showNote("Every answer is saved. Press Finish to update the results.");
}

onStatus(showProgress);

export const questions = {
  open: async () => showQuestion(await call("question")),
  async answer(label) {
    const reply = await answer(label);
    if (reply) await showQuestion(reply);
  },
};
