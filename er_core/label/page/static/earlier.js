// The view that lists the stored answers, to search and to change.

import { LABELS, WORDS, answer, showPair } from "./answering.js";
import { $, element, showView } from "./elements.js";
import { attempt, call } from "./requests.js";

const SUSPECT = 0.9;
const LISTED = 200; // answers at first, and as many again on each "Show more"

// The list keeps its order while it is being worked through.
let list = { answers: [], more: false, search: "" };
let at = 0;

function item({ label, records, doubt }, place) {
  return element(
    "li",
    { ariaCurrent: String(place === at), onclick: () => attempt(() => select(place)) },
    element("b", { className: Object.keys(LABELS).find((name) => LABELS[name] === label) }, WORDS[label]),
    ...records.map((text) => element("span", { dir: "auto" }, text)),
    element("small", {}, ...(doubt > SUSPECT ? [element("mark", {}, "suspect")] : [])),
  );
}

function heading(chosen) {
  if (!chosen) return list.search ? ["No answer has those words", "Try fewer, or a part of one."] : ["There are no answers yet", ""];
  const note = chosen.doubt > SUSPECT
    ? `Going by your other answers, the model is ${Math.floor(100 * chosen.doubt)}% sure of the opposite. Answer again to change it.`
    : "Answer again to change it, or move with ↑ and ↓.";
  return [`You answered: ${WORDS[chosen.label]}`, note];
}

async function select(place) {
  if (place >= list.answers.length && list.more) await extend();
  const next = Math.max(0, Math.min(list.answers.length - 1, place));
  const chosen = list.answers[next];
  const pair = chosen && (await call("pair", { key: chosen.key })).pair;
  at = next;
  if (pair) chosen.label = pair.label ?? chosen.label;
  showView("earlier", ...heading(chosen));
  showPair(pair);
  const more = element("li", { className: "more", onclick: () => attempt(() => select(list.answers.length)) }, "Show more");
  $("earlier").replaceChildren(...list.answers.map(item), ...(list.more ? [more] : []));
  $("earlier").children[at]?.scrollIntoView({ block: "nearest" });
}

async function extend() {
  const { answers, more } = await call("earlier", { count: list.answers.length + LISTED, search: list.search, first: null });
  const known = new Set(list.answers.map(({ key }) => key));
  list = { ...list, more, answers: [...list.answers, ...answers.filter(({ key }) => !known.has(key))] };
}

// Letters that are typed while a search is on its way are searched for next.
async function load(first = null) {
  do {
    const search = $("search").value;
    list = { ...(await call("earlier", { count: LISTED, search, first })), search };
    await select(0);
  } while (list.search !== $("search").value);
}

$("search").oninput = () => attempt(load);

export const earlier = {
  // `first` is the key of an answer to start from.
  async open(first) {
    $("search").value = "";
    await load(first);
  },
  async answer(label) {
    if (!(await answer(label))) return;
    Object.assign(list.answers[at], { label, doubt: 0 });
    await select(at + 1);
  },
  keys: {
    arrowup: () => attempt(() => select(at - 1)),
    arrowdown: () => attempt(() => select(at + 1)),
    "/": () => $("search").focus(),
  },
};
