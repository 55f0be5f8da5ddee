// The notice that a client sees when it opens an operator's view.

import { h, replace } from "../lib/dom.js";
import { notice } from "../lib/widgets.js";

export function mount(root) {
  replace(root, notice("info", "This page is for operators",
    "Sign out and use an operator's key, or ", h("a", { href: "#/actions" }, "see your actions"), "."));
}
