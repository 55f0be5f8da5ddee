// Starts the dashboard: learns the key's role, then offers the views that it may use.

import { json } from "./lib/api.js";
import { h, replace } from "./lib/dom.js";
import { startRouter } from "./lib/router.js";
import { hasKey, isOperator, session, signOut } from "./lib/session.js";
import { sleep } from "./lib/timing.js";
import { button, loading, notice } from "./lib/widgets.js";

const main = document.getElementById("view");
const view = (file) => () => import(`./views/${file}.js`);

async function learnRole() {
  replace(main, loading());
  while (!session.role) {
    try {
      session.role = (await json("GET", "/ui/role")).role;
    } catch (error) {
      replace(main, notice("error", "The service is not ready", error.message, " This page keeps trying."));
      await sleep(2000);
    }
  }
}

await learnRole();

const operatorView = (file) => view(isOperator() ? file : "operators-only");
const routes = [
  { path: "/", title: "Overview", load: view(isOperator() ? "overview" : "client-home") },
  { path: "/queues/:name", title: "Overview", load: view(isOperator() ? "queue" : "list") },
  { path: "/actions", title: "Actions", load: view("list") },
  { path: "/actions/:id", title: "Actions", load: view("action/index") },
  { path: "/pools", title: "Pools", load: operatorView("pools"), hidden: !isOperator() },
  { path: "/schedules", title: "Schedules", load: operatorView("schedules"), hidden: !isOperator() },
  { path: "/submit", title: "Submit", load: view("submit/index") },
  { path: "/submit/:type", title: "Submit", load: view("submit/index") },
];
const links = routes
  .filter(({ path, hidden }) => !hidden && !path.includes(":"))
  .map(({ path, title }) => h("a", { href: `#${path}` }, title));

replace(document.getElementById("sections"), links);
if (hasKey()) document.getElementById("account").append(button("Sign out", signOut));
startRouter(main, routes, ({ title }) => {
  for (const link of links) link.ariaCurrent = link.textContent === title ? "page" : null;
});
(await import("./views/submit/drop.js")).acceptDropsAnywhere();
