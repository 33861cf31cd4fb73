// Start background jobs, and show them.
import { get, post } from "./api.js";
import { button, fault, fill, h } from "./dom.js";

const TITLES = {
  train: "Training", selftrain: "Self-training", mix: "Learning to follow two languages",
  compare: "Comparing", transcribe: "Transcribing", align: "Timing the words",
  review: "Choosing what to review", search: "Searching", train_topics: "Learning topics",
  predict_topics: "Tagging topics", keywords: "Finding keywords", export: "Exporting",
};
const MARKS = { waiting: "Waiting", done: "✓ Done", failed: "Failed", cancelled: "Cancelled" };
const watchers = new Set();
let timer;

const isLive = job => job.state === "waiting" || job.state === "running";

export async function poll() {
  const jobs = await get("jobs");
  const live = jobs.find(job => job.state === "running");
  fill(document.getElementById("activity"), live && `${TITLES[live.task]}…`);
  for (const watcher of watchers) watcher(jobs);
  clearTimeout(timer);
  if (jobs.some(isLive)) timer = setTimeout(poll, 300);
}

export const forgetWatchers = () => watchers.clear();

export async function start(task, options) {
  await post("jobs", options, { task });
  await poll();
}

// Shows the newest job of these kinds, and any that are under way. `done` is called once for each.
export function jobPanel(tasks, done = () => {}, { accepts = () => true, replay = false } = {}) {
  const [panel, views] = [h("div.jobs"), new Map()];
  let first = true;
  watchers.add(jobs => {
    const own = jobs.filter(job => tasks.includes(job.task) && accepts(job));
    for (const job of own) {
      const [known, shown] = [views.get(job.id), isLive(job) || job === own.at(-1)];
      const view = known ?? jobView(job);
      if (!known) views.set(job.id, view), panel.append(view.element);
      const changed = view.state !== job.state;
      if (changed || isLive(job)) view.show(job);
      view.element.hidden = !shown || (job.state === "done" && typeof job.result !== "string" && !job.notes.length);
      if (changed && job.state === "done" && (!first || (replay && shown))) done(job);
    }
    first = false;
  });
  return panel;
}

function jobView({ id, task, options }) {
  const title = TITLES[task] + (options.name ? ` “${options.name}”` : "");
  const [stage, bar, outcome, curves] = [h("span.grow.soft"), h("progress", { "aria-label": title }), h("div"), h("div.row")];
  const cancel = button("Cancel", () => post("cancel", null, { job: id }).then(poll));
  const [summary, notes] = [h("summary"), h("ul.notes")];
  const messages = h("details", {}, summary, notes);
  const element = h("div.job", {}, h("div.row.middle", {}, h("b", {}, title), stage, bar, cancel, messages), outcome, curves);
  function show(job) {
    this.state = job.state;
    stage.textContent = MARKS[job.state] ?? `${job.stage === TITLES[task] ? "" : `${job.stage}, `}${Math.round(job.fraction * 100)}%`;
    if (job.state === "done" && typeof job.result === "string") stage.textContent = `✓ ${job.result}`;
    bar.value = job.fraction;
    bar.hidden = cancel.hidden = !isLive(job);
    fill(outcome, job.state === "failed" && fault(job.error));
    fill(curves, isLive(job) && curvesOf(job));
    summary.textContent = `Messages (${job.notes.length})`;
    fill(notes, job.notes.map(note => h("li", {}, note)));
    messages.hidden = !job.notes.length;
  }
  return { element, show };
}

export function curvesOf({ curves }) {
  return Object.entries(curves).map(([name, values]) => {
    const top = Math.max(...values, 1);
    const points = values.map((value, n) => `${6 + (228 * n) / Math.max(values.length - 1, 1)},${66 - (60 * value) / top}`);
    const line = svg("polyline", { points: points.join(" ") });
    const [cx, cy] = points.at(-1).split(",");
    const plot = svg("svg", { viewBox: "0 0 240 68", class: "curve", "aria-hidden": true }, line, svg("circle", { cx, cy, r: 3 }));
    return h("figure", {}, plot, h("figcaption", {}, `${name}: ${values[0].toFixed(1)}% → ${values.at(-1).toFixed(1)}%`));
  });
}

function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  return fill(element, children);
}
