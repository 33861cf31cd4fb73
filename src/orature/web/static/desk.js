// Where one utterance is heard and corrected. The editor and the review queue share it.
import { get, play, player } from "./api.js";
import { button, field, fill, h, table, written } from "./dom.js";
import { saver } from "./saving.js";

const IDLE_MS = 900;

// The page gives `saved(entry)`, `step(by)`, `reopen(entry)` and, once there is one, `sound`.
export async function desk(visit, page) {
  const text = h("input.written.text", { dir: "auto", "aria-label": "Text", spellcheck: "false", autocomplete: "off", onkeydown: keys, onbeforeinput: hold });
  const speaker = h("input", { dir: "auto", size: 12, list: "speakers" });
  const [start, end] = [0, 1].map(() => h("input", { type: "number", step: "any", min: 0, onkeydown: nudge }));
  const [words, state, past] = [h("div.words", { dir: "auto" }), h("span"), h("div")];
  const symbols = (await get("symbols")).filter(sign => /[^ -~]/u.test(sign)).slice(0, 60).sort();
  const history = h("details", { ontoggle: () => history.open && showHistory() }, h("summary", {}, "Earlier versions"), past);
  const saves = saver(saved => {
    if (entry && (entry.id ? saved.id === entry.id : !saved.deleted)) (entry = saved), describe();
    page.saved(saved);
  });
  const actions = h("span.row");
  const element = h(
    "div.desk", { oninput: changed, onchange: () => flush() },
    words, text, palette(symbols, insert), saves.trouble,
    h(
      "div.row", {},
      button("▶ Play", () => hear(), { title: "Shift+Enter" }), button("✓ Approve and go on", approve, { title: "Enter", class: "primary" }),
      button("Undo", undo, { title: "Ctrl+Z" }), actions, h("span.grow"),
      field("Speaker", speaker), field("Start (s)", start), field("End (s)", end),
    ),
    h("div.row.middle", {}, state, saves.status, h("span.grow"), h("small.soft", {}, key("Enter", "approve"), key("Shift+Enter", "play"), key("↑ ↓", "move"), key("Ctrl+Z", "undo"))),
    history,
  );
  let entry, timer, held;
  visit.unsaved = () => saves.isWaiting() || isDirty();
  visit.save = flush;
  return { element, actions, text, open, flush, move, saves, typed, hear, retime, current: () => entry };

  function open(wanted) {
    entry = wanted;
    text.value = entry.text;
    speaker.value = entry.speaker;
    [start.value, end.value] = span(entry);
    history.open = false;
    describe();
    page.sound.show(...span(entry));
  }

  function span({ start, end }) {
    return [start, end ?? page.sound.seconds].map(time => Number(time.toFixed(3)));
  }

  // The entry as the fields now have it. Times that were not touched stay exactly as they were.
  function typed() {
    const [first, last] = span(entry);
    const times = { start: start.valueAsNumber === first ? entry.start : Number(start.value), end: end.valueAsNumber === last ? entry.end : Number(end.value) };
    const { id, version, recording } = entry;
    const said = text.value.trim().replace(/\s+/g, " ");
    return { id, version, recording, ...times, text: said, speaker: speaker.value.trim(), checked: entry.checked || said !== entry.text };
  }

  function isDirty() {
    return Boolean(entry) && Object.entries(typed()).some(([name, value]) => value !== entry[name]);
  }

  function changed(event) {
    saves.say(isDirty() ? "Typing…" : "");
    clearTimeout(timer);
    if (event?.target !== start && event?.target !== end) timer = setTimeout(flush, IDLE_MS);
  }

  // Resolves to whether all is saved.
  async function flush(approving) {
    clearTimeout(timer);
    if (!isDirty() && !approving && !saves.isWaiting()) return true;
    function wanted() {
      const change = typed();
      change.checked ||= Boolean(approving);
      return isDirty() || change.checked !== entry.checked ? [change] : [];
    }
    if (!(await saves.save(wanted, page.reopen))) return false;
    if (entry) page.sound.show(...span(entry), true);
    return isDirty() ? flush() : true;
  }

  // What is typed on the way belongs to the next utterance, so it waits for it.
  async function move(by, approving) {
    if (held) return;
    held = [];
    try {
      if (await flush(approving)) await page.step(by);
    } finally {
      const waiting = held.join("");
      held = null;
      if (waiting) insert(waiting);
    }
  }

  function hold(event) {
    if (!held) return;
    event.preventDefault();
    if (event.inputType === "deleteContentBackward") held.pop();
    else held.push(event.data ?? "");
  }

  function approve() {
    return move(1, true);
  }

  async function undo() {
    if (!(await flush())) return;
    const restored = await saves.undo();
    if (restored?.length) page.reopen(restored.find(each => !each.deleted) ?? restored[0]);
  }

  function hear(anew) {
    if (!player.paused && !anew) return player.pause();
    play(entry.recording, ...(page.sound.selection ?? [Number(start.value), Number(end.value)]));
  }

  function retime(first, last) {
    [start.value, end.value] = [first, last];
    flush();
  }

  function nudge(event) {
    const by = { ArrowUp: 1, ArrowDown: -1 }[event.key];
    if (event.key === "Enter") return event.shiftKey ? hear() : flush();
    if (!by) return;
    event.preventDefault();
    const time = Number(event.target.value) + by * (event.shiftKey ? 0.25 : 0.05);
    event.target.value = Number(Math.min(Math.max(time, 0), page.sound.seconds).toFixed(3));
    page.sound.show(Number(start.value), Number(end.value), true);
    changed();
  }

  async function keys(event) {
    const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    // While there is typing to take back, the browser's own undo does it.
    const undoing = event.key.toLowerCase() === "z" && (event.ctrlKey || event.metaKey) && !event.shiftKey && !isDirty();
    if (event.isComposing || !(by || undoing || event.key === "Enter")) return;
    event.preventDefault();
    if (undoing) undo();
    else if (by) move(by);
    else if (event.shiftKey) hear();
    else if (!event.repeat) approve();
  }

  function insert(sign) {
    text.setRangeText(sign, text.selectionStart, text.selectionEnd, "end");
    text.focus();
    changed();
  }

  function describe() {
    const tags = [...new Set(entry.words.map(word => word.language))];
    const hint = entry.language === "other" ? "This is in the other language." : entry.text ? "These words have no times yet." : "Type what you hear.";
    fill(words, entry.words.length ? entry.words.map(word => wordButton(word, tags.length > 1 || tags[0])) : h("span.soft", {}, hint));
    roving(words);
    fill(state, stateTag(entry));
  }

  function wordButton(word, tagged) {
    const notes = [word.confidence != null && word.confidence < 0.8 && `${Math.round(word.confidence * 100)}%`, tagged && word.language];
    const onclick = () => (page.sound.select(word.start, word.end), play(entry.recording, word.start - 0.03, word.end + 0.03));
    return h(`button.word.${doubtOf(word)}`, { type: "button", onclick }, written(word.text), h("small", {}, notes.filter(Boolean).join(" ")));
  }

  async function showHistory() {
    const states = (await get("history", { entry: entry.id })).filter(old => !old.deleted);
    const restore = old => () => ((text.value = old.text), retime(...span(old)), text.focus());
    const rows = states.map(old => [new Date(`${old.until}Z`).toLocaleString(), written(old.text), button("Restore", restore(old))]);
    fill(past, rows.length ? table(["Until", "Text", ""], rows) : h("p.soft", {}, "There are none."));
  }
}

export const doubtOf = ({ confidence }) => (confidence == null || confidence >= 0.8 ? "" : confidence >= 0.5 ? "unsure" : "doubtful");

export function stateTag({ origin, checked, language, text }) {
  if (language === "other") return h("span.tag", {}, "Other language");
  if (!checked) return h("span.tag", {}, text ? "✎ Draft" : "Empty");
  return h("span.tag.good", {}, origin === "file" ? "✓ Your file" : "✓ Checked");
}

const key = (name, meaning) => [h("kbd", {}, name), ` ${meaning} `];

function palette(symbols, insert) {
  const keys = symbols.map(sign => button(/\p{M}/u.test(sign) ? `◌${sign}` : sign, () => insert(sign), { class: "written small" }));
  return symbols.length > 0 && roving(h("div.palette", { role: "toolbar", "aria-label": "Special characters" }, keys));
}

// One stop for Tab, and the arrow keys within.
function roving(group) {
  const buttons = [...group.querySelectorAll("button")];
  buttons.forEach((each, n) => (each.tabIndex = n ? -1 : 0));
  group.onkeydown = event => {
    const by = { ArrowRight: 1, ArrowLeft: -1 }[event.key] * (group.matches(":dir(rtl)") ? -1 : 1);
    if (by) buttons[buttons.indexOf(event.target) + by]?.focus();
  };
  return group;
}
