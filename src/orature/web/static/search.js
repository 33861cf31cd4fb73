import { get, modelNames, play } from "./api.js";
import { button, card, clock, count, editorLink, empty, field, fill, form, h, select, submit, table } from "./dom.js";
import { jobPanel, start } from "./jobs.js";
import { soundView } from "./sound.js";

export const playButton = ({ recording, start, end }, label = "▶", margin = 0.1) =>
  button(label, () => play(recording, start - margin, end + margin), { "aria-label": `Play ${recording} at ${clock(start, 1)}`, class: "small" });

export async function search(visit, given) {
  const [models, folder] = await Promise.all([modelNames("recogniser"), get("folder")]);
  const names = folder.recordings.map(row => row[0]);
  const query = h("input.written", { name: "query", dir: "auto", required: true, size: 22 });
  const kinds = select("model", [...models.map(name => [name, `Spelling, by ${name}`]), ["", "Phones in IPA"]]);
  const recording = h("input", { name: "recording", list: "names", required: true, size: 26, value: given.recording, onchange: pick });
  const [from, to] = ["start", "end"].map(name => h("input", { type: "number", name, min: 0, step: "any", required: true, value: given[name], onchange: mark }));
  const picture = h("div");
  const results = h("div", {}, empty("Find a word", "Type it, or choose a recording and drag across the word. The first search listens to the whole folder."));
  const run = values => (fill(results), start("search", values));
  let sound;
  fill(
    visit.root,
    h("h1", {}, "Search"),
    h(
      "div.pair", {},
      card("Type it", form(run, field("Word", query), field("Written as", kinds), submit("Search"))),
      card("Point to it", form(run, field("Recording", recording), field("From (s)", from), field("To (s)", to), submit("Search by sound"))),
    ),
    h("datalist", { id: "names" }, names.map(value => h("option", { value }))),
    picture, jobPanel(["search"], show, { replay: !given.recording }), results,
  );
  await pick();

  async function pick() {
    if (!names.includes(recording.value)) return fill(picture);
    sound = await soundView(recording.value);
    sound.element.addEventListener("selected", () => sound.selection && ([from.value, to.value] = sound.selection));
    fill(picture, card("", h("div.row.middle", {}, h("span.grow.soft", {}, "Drag across a word to select it."), sound.tools), sound.element));
    mark();
  }

  function mark() {
    sound?.look(Number(from.value) - 2, 8);
    sound?.select(Number(from.value), Number(to.value));
  }

  function show({ result }) {
    const cells = hit => [[playButton(hit), playButton(hit, "▶ In context", 1.5)], editorLink(hit.recording, hit.start), clock(hit.start, 1), [h("meter", { value: hit.score }), ` ${hit.score.toFixed(2)}`]];
    fill(results, result.length ? card(`${count(result.length, "hit")}, best first`, table(["Listen", "Recording", "#At", "#Likeness"], result.map(cells))) : empty("No hits", "Try a longer word, or another spelling."));
  }
}
