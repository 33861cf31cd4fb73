import { get } from "./api.js";
import { card, count, empty, field, fill, form, h, percent, select, submit, table } from "./dom.js";
import { curvesOf, jobPanel, start } from "./jobs.js";
import { isTable } from "./recordings.js";

const EFFORTS = [["1", "Usual"], ["0.25", "Quick trial"], ["2", "Twice as long"]];

export function freshName(stem, taken) {
  let number = taken.length + 1;
  while (taken.includes(`${stem} ${number}`)) number += 1;
  return `${stem} ${number}`;
}

export async function models(visit) {
  const folder = await get("folder");
  const recorded = new Set(folder.recordings.map(([name]) => stemOf(name)));
  const texts = folder.files.filter(name => /\.(txt|flextext|lift)$/i.test(name) && !recorded.has(stemOf(name)));
  const folders = [...new Set(folder.recordings.map(([name]) => name.split("/").slice(0, -1).join("/")))].filter(Boolean);
  const [list, forms, verdict] = [h("div"), h("aside"), h("div")];
  const jobs = jobPanel(["train", "selftrain", "mix"], load);
  fill(visit.root, h("h1", {}, "Models"), h("div.columns", {}, h("div", {}, jobs, list, jobPanel(["compare"], compared, { replay: true }), verdict), forms));
  await load();

  async function load() {
    const found = (await get("models")).filter(model => model.kind === "recogniser");
    const names = found.map(model => model.name);
    const cells = model => [[h("bdi", {}, h("b", {}, model.name)), h("details.soft", {}, h("summary", {}, new Date(model.made * 1000).toLocaleString()), model.path)], `${(model.hours * 60).toFixed(0)} min`, percent(model.dev_cer), percent(model.dev_wer), curvesOf(model).slice(-1)];
    const comparing = names.length > 1 && form(values => start("compare", values), field("Compare", select("model", names)), field("With", select("other", [...names.slice(1), names[0]])), h("button", {}, "Compare"));
    const heading = ["Model", "#Speech", "#Wrong characters", "#Wrong words", "Learning"];
    fill(list, found.length ? card("", table(heading, found.map(cells)), comparing) : empty("No model yet", "Twenty minutes of transcribed speech are enough to begin with."));
    fill(forms, training(names));
  }

  function training(names) {
    const optional = (label, name, choices) => choices.length > 0 && field(label, select(name, [["", "None"], ...choices]));
    const named = () => field("Name", h("input", { name: "name", required: true, size: 12, value: freshName("model", names) }));
    const shared = () => [field("Effort", select("effort", EFFORTS)), optional("More text", "text", texts)];
    const from = () => field("Start from", select("model", names));
    const part = (title, about, task, label, ...fields) => card(title, h("p.soft", {}, about), form(values => start(task, values), named(), fields, shared(), submit(label)));
    return [
      part("Train", "On your transcripts and all that you have checked.", "train", "Train", optional("Folder in a language to set aside", "other_language", folders)),
      names.length > 0 && [
        part("Improve", "On the recordings that have no transcript.", "selftrain", "Self-train", from()),
        part("Follow two languages", "From your translations, or from text in the second language.", "mix", "Mix", from(), optional("Parallel text", "parallel", folder.files.filter(isTable)), optional("Second language's text", "embedded_text", texts)),
      ],
    ];
  }

  function compared({ options, result }) {
    const rows = [options.model, options.other].map((name, n) => [name, percent(result.rates[n].cer), percent(result.rates[n].wer)]);
    const sure = result.p < 0.05 ? "The difference is unlikely to be chance" : "The difference could be chance";
    fill(verdict, card(`On ${count(result.utterances, "utterance")} that neither was trained on`, table(["Model", "#Wrong characters", "#Wrong words"], rows), h("p", {}, `${sure} (p = ${result.p.toFixed(3)}).`)));
  }
}

const stemOf = name => name.replace(/\.[^.]*$/, "");
