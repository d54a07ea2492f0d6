// The view in which entities are looked through, split and merged.

import { $, counted, element, showView } from "./elements.js";
import { emptyHeading, list, loadList, moveTo, showList } from "./entity_list.js";
import { clearTable, focusRecord, showTable, ticked } from "./entity_table.js";
import { attempt, call } from "./requests.js";

const RECORDS = 100; // that each "Show more" adds

let shown = []; // the entities in the table
let picked = null; // a record of the entity that is to be merged with another
let listedDecision = null; // the decision that is shown, if it was chosen in the list
const made = []; // the numbers of this page's decisions

const firstIds = () => shown.map(({ records }) => records[0].id);
const toUndo = () => listedDecision ?? made.at(-1);

function focusSearch() {
  $("entity-search").focus();
  $("entity-search").select();
}

function heading(decisions) {
  const set = decisions.map((text) => ` See ${text}.`).join("");
  if (shown.length > 1) return listedDecision ? ["Two entities", set.trim()] : ["Are these one entity?", `Merge them, or keep them apart.${set}`];
  const [{ id, size }] = shown;
  const advice = size > 1 ? "Tick the records that do not belong, and split them off." : "It matches no other record.";
  return [`Entity ${id} · ${counted(size, "record")}`, picked ? "Now find the entity to merge it with. Esc cancels." : advice + set];
}

function showButtons() {
  const [count, two] = [ticked().length, shown.length > 1];
  const set = (name, text, enabled) => {
    $(name).firstChild.textContent = `${text} `;
    $(name).disabled = !enabled;
  };
  set("split", count ? `Split off ${count}` : "Split off", count && count < shown[0].size);
  set("merge", two ? "Merge" : picked ? "Cancel" : "Merge with…", shown.length || picked);
  $("merge").classList.toggle("ready", two);
  set("keep", two ? "Keep apart" : "Confirm", two || (shown[0]?.size > 1 && !count));
  set("take-back", listedDecision ? `Undo ${listedDecision}` : "Undo", toUndo());
}

async function show(ids, more = 0) {
  const request = { ids: picked ? [picked, ids.at(-1)] : ids, more };
  const table = ids.length ? await call("entity", request) : null;
  shown = table?.entities ?? [];
  if (!more) {
    showView("entities", ...(table ? heading(table.decisions) : emptyHeading()));
    clearTable();
    showList((place) => attempt(() => select(place)));
  }
  if (table) showTable(table, () => attempt(() => show(ids, more + RECORDS)));
  showButtons();
}

async function select(place) {
  const item = await moveTo(place);
  listedDecision = item?.decision ?? null;
  await show(item?.ids ?? []);
}

// Letters that are typed while a search is on its way are searched for next.
async function load() {
  do {
    await loadList();
    await select(0);
  } while (list.search !== $("entity-search").value);
}

async function choose(name) {
  list.name = name;
  $("entity-search").value = "";
  await load();
}

// Say what a decision or an undo did, and show the entity that it left.
async function report({ text, entities, others }) {
  const link = ([id, record]) => element("button", { onclick: () => attempt(() => show([record])) }, `entity ${id}`);
  $("changed").replaceChildren(text, ...others.map(link));
  picked = listedDecision = null;
  const [before, at] = [list.items[list.at], list.at];
  await loadList(list.items.length);
  // If its item has left the list, the place is between two items, so that neither arrow skips one.
  const stays = list.items[at]?.ids.join() === before?.ids.join();
  list.at = stays ? at : at - 0.5;
  await show(entities.length ? [entities.at(-1)[1]] : firstIds());
}

async function decide(kind, ids) {
  const change = await call("decide", { kind, ids });
  made.push(change.number);
  await report(change);
}

async function merge() {
  if (shown.length > 1) return decide("merge", firstIds());
  picked = picked ? null : firstIds()[0];
  await show(firstIds());
  if (picked) focusSearch();
}

async function takeBack() {
  const number = toUndo();
  if (made.includes(number)) made.splice(made.lastIndexOf(number), 1);
  await report(await call("take-back", { number }));
}

async function cancel() {
  const ids = [picked];
  picked = null;
  await show(ids);
}

$("entity-search").oninput = () => attempt(load);
$("entity").onchange = showButtons;

const press = (name) => (event) => event.repeat || $(name).click();

export const entities = {
  async open() {
    showView("entities", "Gathering the entities…", "");
    picked = null;
    await load();
  },
  buttons: {
    split: () => decide("split", ticked()),
    merge,
    keep: () => (shown.length > 1 ? decide("apart", firstIds()) : decide("merge", shown[0].records.slice(0, 2).map(({ id }) => id))),
    "take-back": takeBack,
    ...Object.fromEntries([...$("lists").children].map(({ id, value }) => [id, () => choose(value)])),
  },
  keys: {
    arrowup: () => attempt(() => select(Math.ceil(list.at - 1))),
    arrowdown: () => attempt(() => select(Math.floor(list.at + 1))),
    j: () => focusRecord(1),
    k: () => focusRecord(-1),
    "/": focusSearch,
    escape: () => picked && attempt(cancel),
    s: press("split"),
    m: press("merge"),
    c: press("keep"),
    z: press("take-back"),
    ...Object.fromEntries([...$("lists").children].map(({ id }, at) => [at + 1, press(id)])),
  },
};
