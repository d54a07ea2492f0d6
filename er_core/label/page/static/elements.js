// What the views are drawn with. Users' text reaches the page only as text nodes.

export const $ = (id) => document.getElementById(id);

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

// Start a view afresh. What it shows below the heading is up to the caller.
export function showView(name, title, note) {
  document.body.dataset.view = name;
  for (const part of document.querySelectorAll("[data-views]")) part.hidden = !part.dataset.views.split(" ").includes(name);
  for (const button of document.querySelectorAll("[data-opens]")) button.ariaPressed = String(button.dataset.opens === name);
  $("card").hidden = $("conclusion").hidden = true;
  $("title").textContent = title;
  showNote(note);
  scrollTo(0, 0);
}

export const currentView = () => document.body.dataset.view;

export function showNote(text, className = "") {
  // A screen reader would read it out again each time that it is set.
  if ($("note").textContent !== text) $("note").textContent = text;
  $("note").className = className;
}

export function showAlert(text, className = "") {
  Object.assign($("error"), { textContent: text, className, hidden: !text });
  if (text) scrollTo(0, 0);
}

function run([text, differs, fold]) {
  if (!fold) return differs ? element("mark", {}, text) : text;
  return element("button", { className: "fold", dir: "ltr", onclick: ({ target }) => target.replaceWith(text) }, fold);
}

// A value, with its differences marked.
export const runs = (value) => value.map(run);

export function showCard({ tables, ids, lines }) {
  const cell = (value) => element("td", { dir: "auto" }, ...runs(value));
  const row = ({ name, values, agree, evidence }) =>
    element("tr", { className: evidence ? (agree ? "agree" : "") : "aside" }, element("th", { scope: "row" }, name), ...values.map(cell));
  $("card").tHead.querySelectorAll("th").forEach((head, side) => {
    head.replaceChildren(element("bdi", {}, tables[side]), " ", element("span", { dir: "auto" }, ids[side]));
  });
  $("card").tBodies[0].replaceChildren(...lines.map(row));
  $("card").hidden = false;
}

// A scale from none to all, with the likely range and the estimate on it.
function scale(share) {
  const made = element("div", { className: "scale", ariaHidden: "true" });
  for (const name in share) made.style.setProperty(`--${name}`, `${100 * share[name]}%`);
  return made;
}

export function showConclusion({ statements, notes }) {
  $("conclusion").replaceChildren(
    ...statements.map(({ text, share }) => element("div", {}, element("p", {}, text), ...(share ? [scale(share)] : []))),
    ...notes.map((text) => element("p", {}, text)),
  );
  $("conclusion").hidden = false;
}
