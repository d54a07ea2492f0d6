// Users' text reaches the page only as text nodes. The server holds all state, and replies once an answer is on disk.

const $ = (id) => document.getElementById(id);
const LABELS = { yes: 1, no: 0, unsure: null };
const WORDS = { yes: "Same", no: "Different", unsure: "Unsure" };
const KEYS = { y: "yes", n: "no", u: "unsure", z: "undo", backspace: "undo" };
const SUSPECT = 0.9;
const NOTES = {
  label: "Each answer teaches the model. Differences are highlighted.",
  review: "These pairs were too doubtful to keep at the precision that you asked for.",
  audit: "A random sample, so many are easy. The figures appear in the terminal when you finish.",
};

// A browser is one person, with their own question and their own undo, however often the tab is closed.
const person = (localStorage.person ??= crypto.randomUUID());
let state = {}; // the server's last word
let shown = null; // the pair on the card
let earlier = null; // while answers are being revised: their list, and the place in it
let busy = false;
let poll;

async function call(action, request = {}) {
  const body = JSON.stringify({ person, ...request });
  const response = await fetch(action, { method: "POST", body }).catch(() => {
    throw new Error("er has stopped, so that did not go through. All earlier answers are saved. Run the command again to go on.");
  });
  const reply = await response.json();
  if (!response.ok) throw new Error(reply.error);
  return reply;
}

// A key pressed while the last is on its way is dropped: it would answer a question that nobody has seen.
async function attempt(work) {
  if (busy) return;
  busy = true;
  document.body.ariaBusy = "true";
  try {
    await work();
    $("error").hidden = true;
  } catch (error) {
    $("error").textContent = error.message;
    $("error").hidden = false;
    $("error").scrollIntoView();
  }
  busy = false;
  document.body.ariaBusy = "false";
}

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const nameOf = (label) => Object.keys(LABELS).find((name) => LABELS[name] === label);

function showCard(pair) {
  shown = pair;
  $("card").hidden = !pair;
  for (const name in LABELS) $(name).disabled = !pair;
  if (!pair) return;
  $("card").tHead.querySelectorAll("th").forEach((head, side) => {
    head.replaceChildren(element("bdi", {}, pair.tables[side]), element("span", { dir: "auto" }, pair.ids[side]));
  });
  const cell = (runs) => element("td", { dir: "auto" }, ...runs.map(([text, differs]) => (differs ? element("mark", {}, text) : text)));
  const row = ({ name, values, agree, evidence }) =>
    element("tr", { className: evidence ? (agree ? "agree" : "") : "aside" }, element("th", { scope: "row" }, name), ...values.map(cell));
  $("card").tBodies[0].replaceChildren(...pair.lines.map(row));
  if (!earlier) document.querySelector("main").scrollTop = 0;
}

function showStatus(reply) {
  state = { ...state, ...reply };
  const { labels, left, progress, purpose } = state;
  $("count").textContent = left === null ? `${labels.toLocaleString("en")} answered` : `${left.toLocaleString("en")} to go`;
  $("undo").disabled = !state.undo;
  $("note").className = !earlier && progress?.settled ? "settled" : "";
  if (!earlier) {
    const measured = progress?.answers ? progress.text : NOTES[purpose];
    $("note").textContent = state.question ? measured : "Every answer is saved. Press Finish to update the results.";
  }
  clearTimeout(poll);
  if (state.measuring) poll = setTimeout(() => call("status").then((status) => busy || showStatus(status), () => {}), 300);
}

function showMode() {
  $("earlier").hidden = !earlier?.answers.length;
  $("to-earlier").ariaPressed = String(Boolean(earlier));
  $("to-questions").ariaPressed = String(!earlier);
}

function showQuestion(reply) {
  earlier = null;
  showMode();
  $("title").textContent = reply.question ? "Are these the same?" : "There is nothing left to ask";
  showCard(reply.question);
  showStatus(reply);
}

async function showEarlier(answers, at) {
  const answer = answers[at];
  const pair = answer && (await call("pair", { key: answer.key }));
  earlier = { answers, at };
  showMode();
  showCard(pair);
  $("title").textContent = answer ? `You answered: ${WORDS[nameOf(answer.label)]}` : "There are no answers yet";
  $("note").className = "";
  $("note").textContent = answer?.doubt > SUSPECT
    ? `Going by your other answers, the model is ${Math.floor(100 * answer.doubt)}% sure of the opposite. Answer again to change it.`
    : "Answer again to change one, or move with ↑ and ↓. Those that surprise the model come first.";
  const item = ({ label, records, doubt }, place) =>
    element(
      "li",
      { ariaCurrent: String(place === at), onclick: () => attempt(() => showEarlier(answers, place)) },
      element("b", { className: nameOf(label) }, WORDS[nameOf(label)]),
      ...records.map((text) => element("span", { dir: "auto" }, text)),
      element("span", {}, ...(doubt > SUSPECT ? [element("mark", {}, "suspect")] : [])),
    );
  $("earlier").replaceChildren(...answers.map(item));
  if (answer) $("earlier").scrollTop = ($("earlier").scrollHeight * (at - 1)) / answers.length;
}

const openEarlier = async () => showEarlier((await call("earlier")).earlier, 0);
const openQuestions = async () => showQuestion(await call("question"));
const move = (step) => showEarlier(earlier.answers, Math.max(0, Math.min(earlier.answers.length - 1, earlier.at + step)));

async function answer(name) {
  const { key, ids } = shown;
  const reply = await call("answer", { key, label: LABELS[name] });
  $("last").textContent = `Saved: ${WORDS[name].toLowerCase()} (${ids.join(" and ")})`;
  if (!earlier) return showQuestion(reply);
  Object.assign(earlier.answers[earlier.at], { label: LABELS[name], doubt: 0 });
  showStatus(reply);
  await move(1);
}

async function undo() {
  const reply = await call("undo");
  $("last").textContent = "Your last answer is taken back.";
  if (!earlier) return showQuestion(reply);
  showStatus(reply);
  await openEarlier();
}

async function finish() {
  const { closing } = await call("finish");
  clearTimeout(poll);
  earlier = null;
  showMode();
  showCard(null);
  for (const button of document.querySelectorAll("button")) button.disabled = true;
  $("title").textContent = "Every answer is saved";
  $("note").className = $("last").textContent = "";
  $("note").textContent = closing
    ? "The results are being updated in the terminal. You can close this tab."
    : "Someone else is still answering. The results are updated when they finish, or on Ctrl+C in the terminal.";
}

for (const name in LABELS) $(name).onclick = () => attempt(() => answer(name));
$("undo").onclick = () => attempt(undo);
$("finish").onclick = () => attempt(finish);
$("to-earlier").onclick = () => attempt(openEarlier);
$("to-questions").onclick = () => attempt(openQuestions);

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  // On a keyboard of another script, a letter is known by its place.
  const key = (/^[\x20-\x7e]+$/.test(event.key) ? event.key : event.code.replace("Key", "")).toLowerCase();
  if (earlier && (key === "arrowup" || key === "arrowdown")) attempt(() => move(key === "arrowup" ? -1 : 1));
  else if (event.repeat) return;
  else if (key === "e") $(earlier ? "to-questions" : "to-earlier").click();
  else if (key in KEYS) $(KEYS[key]).click();
  else return;
  event.preventDefault();
});

attempt(openQuestions);
