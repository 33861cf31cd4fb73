import { get, modelNames } from "./api.js";
import { desk, doubtOf, stateTag } from "./desk.js";
import { busy, button, card, clock, count, empty, field, fill, form, h, place, select, written } from "./dom.js";
import { jobPanel, start } from "./jobs.js";
import { soundView } from "./sound.js";

const AROUND = 60;

export async function editor(visit, { recording = sessionStorage.recording, at = 0 }) {
  if (!recording) return fill(visit.root, h("h1", {}, "Editor"), empty("No recording is open", "Choose one under ", h("a", { href: "#recordings" }, "Recordings"), "."));
  fill(visit.root, h("h1", {}, h("bdi", {}, recording)), busy("Preparing the sound. A long recording takes a while, the first time."));
  const page = { saved, step, reopen: entry => open(entry.deleted ? nearest(entry.start) : entry) };
  const handlers = { moved: (...span) => work.retime(...span), jumped: time => entries.length && go(nearest(time)) };
  let [entries, models, sound, work] = await Promise.all([get("entries", { recording }), modelNames("recogniser"), soundView(recording, handlers), desk(visit, page)]);
  if (visit.left) return;
  [page.sound, sessionStorage.recording] = [sound, recording];
  const [list, summary, speakers] = [h("div.utterances"), h("p.soft"), h("datalist", { id: "speakers" })];
  const run = ({ task, model }) => start(task, { model, recordings: [recording] });
  const task = (value, label) => h("button", { name: "task", value }, label);
  const tools = models.length > 0 && form(run, field("Model", select("model", models)), task("transcribe", "Transcribe the rest"), task("align", "Time the words"));
  const time = h("input", { name: "time", size: 6, placeholder: "1:05:30", pattern: "[0-9:.]+", required: true });
  const going = form(values => go(nearest(values.time.split(":").reduce((sum, part) => sum * 60 + Number(part), 0))), field("Go to time", time), button("Next draft", nextDraft));
  const jobs = jobPanel(["transcribe", "align"], reload, { accepts: job => job.options.recordings?.includes(recording) });
  fill(
    work.actions,
    button("Split", split, { title: "At the cursor in the text" }), button("Join next", join), button("New", add, { title: "From the selection, or after this one" }),
    button("Delete", remove), button("Find", find, { title: "Search for the selected sound" }),
  );
  fill(
    visit.root,
    h("div.row", {}, h("div.grow", {}, h("h1", {}, h("bdi", {}, recording)), summary), tools, going, sound.tools),
    jobs, card("", sound.element, work.element), list, speakers,
  );
  open(nearest(Number(at)));

  function blank(from, to = Math.min(from + 5, sound.seconds)) {
    return { id: 0, version: 0, recording, start: from, end: to, text: "", speaker: work.current()?.speaker ?? "", checked: false, words: [] };
  }

  function nearest(time) {
    return entries.find(entry => (entry.end ?? Infinity) > time) ?? entries.at(-1) ?? blank(0, Math.min(sound.seconds, 10));
  }

  function index() {
    return entries.findIndex(entry => entry.id === work.current().id);
  }

  function open(entry) {
    work.open(entry);
    work.text.focus({ preventScroll: true });
    show();
  }

  async function go(entry) {
    if (await work.flush()) open(entries.find(each => each.id === entry.id) ?? entry);
  }

  function nextDraft() {
    const draft = [...entries.slice(index() + 1), ...entries].find(entry => !entry.checked);
    if (draft) go(draft);
  }

  function step(by) {
    const next = index() < 0 ? nearest(work.current().start) : entries[index() + by];
    if (next?.id) open(next), work.hear(true);
  }

  function saved(entry) {
    entries = [...entries.filter(old => old.id !== entry.id), ...(entry.deleted ? [] : [entry])].sort((a, b) => a.start - b.start);
    show();
  }

  async function reload() {
    const newer = await get("entries", { recording });
    const untouched = !visit.unsaved();
    entries = newer;
    if (untouched) open(entries[index()] ?? nearest(work.current().start));
    else show();
  }

  function show() {
    const here = Math.max(index(), 0);
    const rows = entries.slice(Math.max(here - AROUND, 0), here + AROUND).map(row);
    summary.textContent = `${clock(sound.seconds)}; ${count(entries.length, "utterance")}, ${entries.filter(entry => entry.checked).length} checked`;
    fill(speakers, [...new Set(entries.map(entry => entry.speaker))].map(value => h("option", { value })));
    fill(list, rows).hidden = !rows.length;
    const current = list.querySelector("[aria-current]");
    if (current) list.scrollTop = current.offsetTop - current.offsetHeight;
  }

  function row(entry) {
    const shaded = !entry.checked && entry.words.length ? entry.words.map(word => [h(`span.${doubtOf(word)}`, {}, word.text), " "]) : entry.text;
    const attributes = { tabindex: -1, "aria-current": entry.id === work.current().id && "true", onclick: () => go(entry) };
    return h("button.utterance", attributes, h("span.soft", {}, clock(entry.start, 1)), h("bdi.soft", {}, entry.speaker), written(shaded), stateTag(entry));
  }

  async function change(changes) {
    if (await work.flush()) await work.saves.save(changes, page.reopen, saved => page.reopen(saved[0]));
  }

  async function split() {
    const [before, after] = [work.text.value.slice(0, work.text.selectionStart).trim(), work.text.value.slice(work.text.selectionStart).trim()];
    if (!before || !after) throw new Error("Put the cursor between two words of the text, and then split.");
    await change(() => {
      const [whole, end] = [work.typed(), work.typed().end ?? sound.seconds];
      const next = work.current().words[before.split(/\s+/).length];
      const time = next?.start ?? whole.start + ((end - whole.start) * before.length) / (before.length + after.length);
      return [{ ...whole, text: before, end: time }, { ...whole, id: 0, text: after, start: time, end }];
    });
  }

  function join() {
    change(() => {
      const [first, next] = [work.typed(), index() >= 0 && entries[index() + 1]];
      if (!next) return [];
      const end = Math.max(first.end ?? sound.seconds, next.end ?? sound.seconds);
      return [{ ...first, text: `${first.text} ${next.text}`, end, checked: first.checked && next.checked }, { ...next, deleted: true }];
    });
  }

  function add() {
    const from = Math.min(work.current().end ?? sound.seconds, sound.seconds - 0.5);
    const until = entries.find(entry => entry.start > from + 0.1)?.start ?? sound.seconds;
    go(blank(...(sound.selection ?? [Math.max(from, 0), Math.min(until, from + 5)])));
  }

  function remove() {
    change(() => (work.current().id ? [{ ...work.typed(), deleted: true }] : []));
  }

  function find() {
    const [from, to] = sound.selection ?? sound.marked;
    location.hash = place("search", { recording, start: from, end: to });
  }
}
