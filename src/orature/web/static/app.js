import { player } from "./api.js";
import { busy, button, fault, fill, h } from "./dom.js";
import { editor } from "./editor.js";
import { exporting } from "./export.js";
import { forgetWatchers, poll } from "./jobs.js";
import { models } from "./models.js";
import { recordings } from "./recordings.js";
import { review } from "./review.js";
import { search } from "./search.js";
import { topics } from "./topics.js";

const PAGES = { recordings, editor, review, topics, search, models, export: exporting };
const [nav, main, alert] = ["nav", "main", "#alert"].map(selector => document.querySelector(selector));
const titleOf = name => name[0].toUpperCase() + name.slice(1);
let visit = { unsaved: () => false, save: async () => {} };
let shown = location.href;

// A page fills `visit.root`. It may set `unsaved` and `save`, and `visit.left` tells it to stop.
async function route() {
  await visit.save();
  if (visit.unsaved() && !confirm("Your last change is not saved. Leave it?")) {
    return history.replaceState(null, "", shown);
  }
  const [asked, query] = location.hash.slice(1).split("?");
  const name = Object.hasOwn(PAGES, asked) ? asked : "recordings";
  visit.left = true;
  shown = location.href;
  const own = (visit = { root: h("div", {}, busy("Opening…")), unsaved: () => false, save: async () => {} });
  player.pause();
  forgetWatchers();
  fill(alert);
  fill(nav, Object.keys(PAGES).map(page => h("a", { href: `#${page}`, "aria-current": page === name && "page" }, titleOf(page))));
  document.title = `${titleOf(name)} · Orature`;
  fill(main, own.root).focus();
  try {
    await PAGES[name](own, Object.fromEntries(new URLSearchParams(query)));
  } catch (error) {
    fill(own.root, h("h1", {}, titleOf(name)), fault(error.message));
  }
  await poll().catch(() => {});
}

addEventListener("hashchange", route);
addEventListener("beforeunload", event => visit.unsaved() && event.preventDefault());
addEventListener("unhandledrejection", event => {
  fill(alert, fault(event.reason.message, " ", button("Dismiss", () => fill(alert))));
});
route();
