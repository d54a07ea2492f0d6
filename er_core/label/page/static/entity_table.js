// One entity, or two to compare, as a table with a row for each record.

import { $, counted, element, runs } from "./elements.js";

const boxes = () => [...$("entity").querySelectorAll("input")];

export const ticked = () => boxes().filter((box) => box.checked).map((box) => box.value);

// Move the focus down or up the records. Space then ticks one.
export function focusRecord(step) {
  const all = boxes();
  all[Math.max(0, Math.min(all.length - 1, all.indexOf(document.activeElement) + step))]?.focus();
}

export function showTable({ columns, entities }, onMore) {
  const kept = ticked();
  const kind = ({ agree, evidence }) => (evidence ? (agree ? "agree" : "") : "aside");
  const across = (...children) => element("tr", { className: "across" }, element("td", { colSpan: columns.length + 1 }, ...children));
  const tickable = entities.length === 1 && entities[0].size > 1;

  // A short value is kept on one line, however many columns there are.
  function cell(value, at) {
    const made = element("td", { dir: "auto", className: kind(columns[at]) }, ...runs(value));
    made.style.setProperty("--width", `${0.85 * made.textContent.length + 3}ch`);
    return made;
  }

  function row({ id, confidence, doubtful, reason, cells }) {
    const box = tickable ? [element("input", { type: "checkbox", value: id, checked: kept.includes(id) })] : [];
    const sureness = element("span", { className: doubtful ? "sure low" : "sure", title: "How surely it belongs to this entity" }, confidence);
    return element(
      "tr",
      {},
      element("th", { scope: "row" }, element("label", {}, ...box, element("bdi", {}, id), sureness, element("small", {}, reason))),
      ...cells.map(cell),
    );
  }

  function body({ id, size, records }) {
    const more = element("button", { onclick: onMore }, `Show more (${(size - records.length).toLocaleString("en")} left)`);
    return element(
      "tbody",
      {},
      ...(entities.length > 1 ? [across(element("b", {}, `Entity ${id} · ${counted(size, "record")}`))] : []),
      ...records.map(row),
      ...(size > records.length ? [across(more)] : []),
    );
  }

  const names = columns.map((column) => element("th", { scope: "col", className: kind(column) }, column.name));
  const head = element("thead", {}, element("tr", {}, element("th", { scope: "col" }, "Record and confidence"), ...names));
  const longestId = Math.max(...entities.flatMap(({ records }) => records.map(({ id }) => id.length)));
  $("entity").style.setProperty("--id-width", `${1.15 * longestId}ch`);
  $("entity").replaceChildren(element("table", {}, head, ...entities.map(body)));
}

export const clearTable = () => $("entity").replaceChildren();
