// The start page for a client's API key, which sees only its own actions.

import { h, replace } from "../lib/dom.js";
import { actionList } from "../components/action-list.js";
import { dropZone } from "./submit/drop.js";

export function mount(root, { signal }) {
  replace(root, dropZone(), actionList(h("h1", {}, "Your latest actions"), { limit: 15 }, signal));
}
