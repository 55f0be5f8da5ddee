// Shows the view that the address names, and stops the previous view.

import { h, replace } from "./dom.js";
import { notice } from "./widgets.js";

export function navigate(hash) {
  location.hash = hash;
}

/** Returns `#/path?query`, without the parameters that are empty. */
export function hashFor(path, query = {}) {
  const text = new URLSearchParams(Object.entries(query).filter(([, value]) => value)).toString();
  return `#${path}${text && `?${text}`}`;
}

/** A route is `{path, title, view}`. Its view gets `params` as an object and `query` as URLSearchParams. */
export function startRouter(main, routes, onRoute) {
  let shown;
  async function show() {
    shown?.abort();
    const { signal } = (shown = new AbortController());
    const [, path, search] = location.hash.match(/^#?([^?]*)\??(.*)/);
    const root = h("div", { class: "stack" });
    const focused = main.contains(document.activeElement) && document.activeElement.id;
    replace(main, root);
    try {
      const { route, params } = find(routes, path || "/");
      document.title = `${params.name ?? route.title} · actiond`;
      onRoute(route);
      const mounted = route.view.mount(root, { params, query: new URLSearchParams(search), signal });
      (document.getElementById(focused) ?? main).focus({ preventScroll: true });
      await mounted;
    } catch (error) {
      if (signal.aborted) return;
      replace(root, notice("error", "This page cannot be shown", error.message, " ", h("a", { href: "#/" }, "Go to the start"), "."));
    }
  }
  addEventListener("hashchange", () => {
    scrollTo(0, 0);
    show();
  });
  show();
}

function find(routes, path) {
  for (const route of routes) {
    const match = path.match(`^${route.path.replace(/:(\w+)/g, "(?<$1>[^/]+)")}/?$`);
    if (!match) continue;
    const params = Object.entries(match.groups ?? {}).map(([name, value]) => [name, decodeURIComponent(value)]);
    return { route, params: Object.fromEntries(params) };
  }
  throw new Error(`There is nothing at ${path}.`);
}
