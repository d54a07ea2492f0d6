// Joins the header, the footer and the keys to the views.
// A view has `open`, and may have `answer`, `buttons` and `keys` of its own. Its button in the header names it in data-opens.

import { LABELS } from "./answering.js";
import { earlier } from "./earlier.js";
import { $, currentView } from "./elements.js";
import { showSilence } from "./ending.js";
import { entities } from "./entities.js";
import { questions, showQuestion } from "./questions.js";
import { attempt, call, onStatus, pulse } from "./requests.js";

const VIEWS = { questions, earlier, entities };
const DOUBLE_CLICK = 500; // milliseconds
const BUTTONS = { y: "yes", n: "no", u: "unsure", z: "undo", backspace: "undo" };
const VIEW_KEYS = { e: "earlier", v: "entities" }; // pressed again, each goes back to the questions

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
  if (event.target.matches("[type=search]")) {
    if (event.isComposing) return null;
    return key === "enter" || key === "escape" ? () => event.target.blur() : key.startsWith("arrow") && own;
  }
  if (own) return own;
  if (event.repeat) return key === "enter" && (() => {}); // a held Enter would press a button again and again
  const button = $(key in VIEW_KEYS ? `to-${currentView() === VIEW_KEYS[key] ? "questions" : VIEW_KEYS[key]}` : BUTTONS[key]);
  return button?.checkVisibility() && (() => button.click());
}

addEventListener("keydown", (event) => {
  const action = !(event.ctrlKey || event.metaKey || event.altKey) && actionOf(event);
  if (!action) return;
  event.preventDefault();
  action(event);
});

for (const name in LABELS) onPress($(name), () => VIEWS[currentView()].answer(LABELS[name]));
for (const button of document.querySelectorAll("[data-opens]")) onPress(button, () => VIEWS[button.dataset.opens].open());
for (const [name, work] of Object.values(VIEWS).flatMap(({ buttons = {} }) => Object.entries(buttons))) onPress($(name), work);
onPress($("undo"), undo);
onPress($("finish"), () => call("finish"));

onStatus(({ labels, left, undo }) => {
  $("count").textContent = left === null ? `${labels.toLocaleString("en")} answered` : `${left.toLocaleString("en")} to go`;
  $("undo").disabled = !undo;
});

// `er show` asks no questions. An audit shows no entities, since they would sway its answers.
attempt(async () => {
  const { purpose } = (await call("status")).status;
  const absent = { entities: ["to-questions", "to-earlier", "count"], audit: ["to-entities"] }[purpose] ?? [];
  for (const name of absent) $(name).hidden = true;
  await (purpose === "entities" ? entities : questions).open();
});
pulse(showSilence);
