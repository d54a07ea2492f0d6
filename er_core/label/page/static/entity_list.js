// The entities view's list: the results of a search, or one of the named lists.

import { $, counted, element } from "./elements.js";
import { call } from "./requests.js";

const LISTED = 50; // items at first, and as many again on each "Show more"
const EMPTY = {
  largest: ["No entity has more than one record", "Search for a record to merge it with another."],
  doubtful: ["No entity is in doubt", "The model is sure of every record that it has matched."],
  missed: ["No merge seems to be missed", "No two entities come near to matching."],
  changed: ["The last run changed no entity", "After a later run, this lists what was merged, split and added."],
  decided: ["There are no merges or splits yet", "Those that you make are listed here, and can be undone."],
};

export const list = { name: "largest", search: "", items: [], total: 0, at: 0 };

export const emptyHeading = () => (list.search ? ["No record has those words", "Try fewer, or a part of one."] : EMPTY[list.name]);

export async function loadList(count = LISTED) {
  const search = $("entity-search").value;
  const { items, total } = await call("entities", { list: list.name, search, count: Math.max(count, LISTED) });
  Object.assign(list, { search, items, total });
}

// Move to an item, and return it.
export async function moveTo(place) {
  if (place >= list.items.length && list.total > list.items.length) await loadList(list.items.length + LISTED);
  list.at = Math.max(0, Math.min(list.items.length - 1, place));
  return list.items[list.at];
}

export function showList(onChoice) {
  const item = ({ sizes, texts, note }, place) =>
    element(
      "li",
      { ariaCurrent: String(place === list.at), onclick: () => onChoice(place) },
      ...texts.map((text) => element("span", { dir: "auto" }, text)),
      element("small", {}, [sizes.length > 1 ? `${sizes.join(" + ")} records` : counted(sizes[0], "record"), note].filter(Boolean).join(" · ")),
    );
  const left = list.total - list.items.length;
  const more = element("li", { className: "more", onclick: () => onChoice(list.items.length) }, `Show more (${left.toLocaleString("en")} left)`);
  $("entity-list").replaceChildren(...list.items.map(item), ...(left ? [more] : []));
  $("entity-list").children[list.at]?.scrollIntoView({ block: "nearest" });
  for (const button of $("lists").children) button.ariaPressed = String(!list.search && button.value === list.name);
}
