import { get, modelNames, post, request } from "./api.js";
import { busy, button, card, clock, count, editorLink, empty, fault, field, fill, form, h, paged, select, submit, tick, written } from "./dom.js";
import { jobPanel, start } from "./jobs.js";

export const isTable = name => /\.(tsv|csv|jsonl|xlsx)$/i.test(name);

export async function recordings(visit) {
  const [title, summary, status, side, main] = [h("h1"), h("p.soft"), h("div"), h("aside"), h("div")];
  const picker = h("input", { type: "file", multiple: true, hidden: true, onchange: () => add([...picker.files]) });
  const list = paged(["Recording", "#Length", "Transcript"], [], row => row[0], cells);
  const [models, first] = await Promise.all([modelNames("recogniser"), get("folder")]);
  const transcribing = models.length
    ? form(values => start("transcribe", values), field("Model", select("model", models)), submit("Transcribe the rest"))
    : h("a", { href: "#models" }, "Train a model to transcribe the rest");
  const jobs = jobPanel(["transcribe"], () => load());
  const top = h("div.row", {}, h("div.grow", {}, title, summary), transcribing, button("Add files…", () => picker.click()), picker);
  const listing = card("", list.element);
  let timer;
  fill(visit.root, top, status, jobs, h("div.columns", {}, main, side));
  show(first);

  async function load() {
    if (!visit.left) show(await get("folder"));
  }

  function show(folder) {
    const rows = folder.recordings;
    const seconds = rows.reduce((sum, [, length]) => sum + (typeof length === "number" ? length : 0), 0);
    fill(title, h("bdi", {}, folder.name));
    summary.textContent = `${count(rows.length, "recording")}${seconds ? `, ${clock(seconds)} in all` : ""}; ${rows.filter(row => row[2]).length} with checked text`;
    list.update(rows);
    transcribing.hidden = !rows.length;
    if (!listing.isConnected) fill(main, rows.length ? listing : empty("No recordings yet", "Add audio or video files, with their ELAN or Praat files if you have any."));
    fill(status, folder.reading && busy("Reading the transcripts…"));
    clearTimeout(timer);
    if (folder.reading) timer = setTimeout(load, rows.length > 1000 ? 1500 : 300);
    else fill(side, choices(folder), checked(folder.check));
  }

  function choices({ tiers = [], files, choice, error }) {
    const tables = files.filter(isTable);
    if (!error && tiers.length + tables.length < 2 && !choice.tiers?.length && !choice.tables?.length) return null;
    const box = (kind, value, label) => tick(label, { name: kind, value, checked: choice[kind]?.includes(value) });
    const about = tier => [h("bdi", {}, tier.name), h("small", {}, `${tier.annotations}, such as `, written(tier.example))];
    async function save() {
      const data = new FormData(boxes);
      await post("choice", { tiers: data.getAll("tiers"), tables: data.getAll("tables") });
      await load();
    }
    const boxes = form(save, h("div.scroll", {}, tiers.map(tier => box("tiers", tier.name, about(tier))), tables.map(name => box("tables", name, name))), h("button", {}, "Use these"));
    const unclear = /Choose with --tier|Name the ones to use/.test(error);
    const advice = unclear ? fault("Several of these could hold the transcript. Tick those that do.") : error ? fault(error) : h("p.soft", {}, "With none ticked, the evident one is used.");
    return card("Which are transcripts?", advice, boxes);
  }

  async function add(files) {
    const faults = [];
    for (const [number, file] of files.entries()) {
      fill(status, busy(`Adding ${number + 1} of ${files.length}…`));
      await request("files", { name: file.name }, { method: "PUT", body: file }).catch(error => faults.push(error.message));
    }
    picker.value = "";
    await load();
    if (faults.length) throw new Error(faults.join("\n"));
  }
}

function cells([name, length, checked, drafts]) {
  const states = [checked > 0 && h("span.tag.good", {}, `✓ ${checked} checked`), drafts > 0 && h("span.tag", {}, `✎ ${count(drafts, "draft")}`)];
  const state = checked || drafts ? states : h("span.soft", {}, "None");
  if (typeof length === "string") return [editorLink(name), "", h("span.tag.bad", { title: length }, "⚠ Cannot be played")];
  return [editorLink(name), length == null ? "" : clock(length), state];
}

function checked(report) {
  if (!report?.utterances && !report?.problems.length) return null;
  const part = (title, lines, open) =>
    lines.length > 0 && h("details", { open }, h("summary", {}, `${title} (${lines.length})`), h("ul.notes.scroll", {}, lines.slice(0, 200).map(line => h("li", {}, line))));
  const listed = (counts, describe) => Object.entries(counts).map(([name, value]) => [written(name), describe(value)]);
  return card(
    "Your files",
    h("p", {}, `${count(report.utterances, "utterance")}; ${(report.usable_hours * 60).toFixed(1)} minutes can be trained on.`),
    part("⚠ Problems", report.problems, true),
    part("Speakers", listed(report.speakers, hours => `: ${(hours * 60).toFixed(1)} min`), true),
    part("Left out of training", listed(report.left_out, number => `: ${number}`)),
    part("Rare symbols", listed(report.rare_symbols, where => ` in ${where}`)),
    part("Overlaps", report.overlaps),
  );
}
