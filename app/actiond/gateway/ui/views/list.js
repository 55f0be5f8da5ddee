// The list of actions, with its filters kept in the address.

import { json } from "../lib/api.js";
import { h, replace } from "../lib/dom.js";
import { hashFor, navigate } from "../lib/router.js";
import { STATUS_WORDS } from "../lib/widgets.js";
import { actionList } from "../components/action-list.js";

const FILTERS = ["status", "type", "agent", "id", "parent", "before"];
const EXECUTION_ID = /^[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}$/i;

export function mount(root, { params, query, signal }) {
  if (params.name) query.set("type", params.name); // A client that opens a queue's page gets this list.
  const filters = Object.fromEntries([...query].filter(([name, value]) => value && FILTERS.includes(name)));
  const hashWith = (changes) => hashFor("/actions", { ...filters, before: "", ...changes });

  const tabs = h("nav", { class: "tabs", "aria-label": "Status" },
    Object.entries({ "": "All", ...STATUS_WORDS }).map(([status, word]) =>
      h("a", { id: `status-${word}`, href: hashWith({ status }), "aria-current": status === (filters.status ?? "") ? "true" : null }, word)));
  const types = h("select", { id: "filter-type", name: "type", "aria-label": "Type", onchange: apply });
  const search = (name, label) =>
    h("input", { id: `filter-${name}`, name, type: "search", "aria-label": label, placeholder: label, value: filters[name], onsearch: apply });
  const form = h("form", { class: "row filters push", role: "search", onsubmit: apply },
    types, search("agent", "Agent"), search("id", "Action id"), h("button", {}, "Filter"));

  async function apply(event) {
    event.preventDefault();
    const typed = Object.fromEntries([...new FormData(form)].map(([name, value]) => [name, value.trim()]));
    // The list finds an `@id`, but logs and addresses show the execution's id.
    const found = EXECUTION_ID.test(typed.id) && (await json("GET", `/actions/${typed.id}`, { signal }).catch(() => null));
    if (!signal.aborted) navigate(hashWith(found ? { ...typed, id: found["@id"] } : typed));
  }

  function offerTypes(names) {
    const offered = [...new Set([...names, filters.type])].filter((name) => name && typeof name === "string").sort();
    replace(types, h("option", { value: "" }, "All types"), offered.map((name) => h("option", { value: name }, name)));
    types.value = filters.type ?? "";
  }
  offerTypes([]);
  // If this request fails, the list's request fails too and shows the error.
  json("GET", "/", { signal }).then((api) => offerTypes(api.potentialAction.flatMap((each) => each["@type"])), () => {});

  replace(root,
    h("div", { class: "row" }, tabs, form),
    filters.parent && h("p", { class: "muted" }, "Only the children of ", h("code", {}, filters.parent), ". ",
      h("a", { href: hashWith({ parent: "" }) }, "Remove this filter")),
    actionList(h("h1", {}, "Actions"), filters, signal));
}
