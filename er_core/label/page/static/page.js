// Joins the header, the footer and the keys to the views.
// A view has `open`, and may have `answer` and `keys` of its own. Its button in the header names it in data-opens.

import { LABELS } from "./answering.js";
import { earlier } from "./earlier.js";
import { $, currentView } from "./elements.js";
import { showSilence } from "./ending.js";
import { questions, showQuestion } from "./questions.js";
import { attempt, call, onStatus, pulse } from "./requests.js";

const VIEWS = { questions, earlier };
const DOUBLE_CLICK = 500; // milliseconds
const BUTTONS = { y: "yes", n: "no", u: "unsure", z: "undo", backspace: "undo" };

// The pair is always shown: as a question again or, if that was a correction, with the answer that it has got back.
async function undo() {
  const reply = await call("undo");
  if (reply.undone) $("last").textContent = "Your last answer is taken back.";
  await (reply.undone?.label == null ? showQuestion(reply) : earlier.open(reply.undone.key));
}

// The second click of a double-click or double tap is dropped. A clicked button gives up the focus, so that Space scrolls.
function onPress(button, work) {
  let clickedAt = -Infinity;
  button.onclick = ({ detail: clicks, timeStamp }) => {
    if (!clicks) return attempt(work); // by a key
    button.blur();
    if (clicks === 1 && timeStamp - clickedAt > DOUBLE_CLICK) attempt(work);
    clickedAt = timeStamp;
  };
}

function actionOf(event) {
  // On a keyboard of another script, a letter is known by its place.
  const key = (/^[\x20-\x7e]+$/.test(event.key) ? event.key : event.code.replace("Key", "")).toLowerCase();
  const own = VIEWS[currentView()]?.keys?.[key];
  if (event.target.matches("input")) {
    if (event.isComposing) return null;
    return key === "enter" || key === "escape" ? () => event.target.blur() : key.startsWith("arrow") && own;
  }
  if (own) return own;
  if (event.repeat) return key === "enter" && (() => {}); // a held Enter would press a button again and again
  const button = $(key === "e" ? (currentView() === "earlier" ? "to-questions" : "to-earlier") : BUTTONS[key]);
  return button?.checkVisibility() && (() => button.click());
}

addEventListener("keydown", (event) => {
  const action = !(event.ctrlKey || event.metaKey || event.altKey) && actionOf(event);
  if (!action) return;
  event.preventDefault();
  action();
});

for (const name in LABELS) onPress($(name), () => VIEWS[currentView()].answer(LABELS[name]));
for (const button of document.querySelectorAll("[data-opens]")) onPress(button, () => VIEWS[button.dataset.opens].open());
onPress($("undo"), undo);
onPress($("finish"), () => call("finish"));

onStatus(({ labels, left, undo }) => {
  $("count").textContent = left === null ? `${labels.toLocaleString("en")} answered` : `${left.toLocaleString("en")} to go`;
  $("undo").disabled = !undo;
});

attempt(questions.open);
pulse(showSilence);
