import { address, get } from "./api.js";
import { card, field, fill, form, h, select, submit, tick } from "./dom.js";
import { jobPanel, start } from "./jobs.js";

const NAMES = {
  eaf: "ELAN", textgrid: "Praat TextGrid", flextext: "FLEx", srt: "SRT subtitles", vtt: "WebVTT subtitles",
  tsv: "Table", jsonl: "JSON Lines", ctm: "CTM", kaldi: "Kaldi data folder", lhotse: "Lhotse manifests",
};

export async function exporting(visit) {
  const folder = await get("folder");
  const templates = folder.files.filter(name => /\.etf$/i.test(name));
  const format = select("file_format", folder.formats.map(name => [name, NAMES[name] ?? name]));
  const template = field("Tiers", select("template", [["", "Orature's own"], ...templates]));
  const code = field("The language's code in FLEx", h("input", { name: "writing_system", placeholder: "qaa", size: 10 }));
  const recording = field("Recording", h("input", { name: "recording", list: "names", placeholder: "All", size: 26 }));
  const result = h("div");
  format.onchange = () => ([template.hidden, code.hidden] = [format.value !== "eaf" || !templates.length, format.value !== "flextext"]);
  format.onchange();
  const drafts = tick("Include unchecked drafts", { name: "drafts", checked: true });
  fill(
    visit.root,
    h("h1", {}, "Export"),
    card(
      "",
      form(values => (fill(result), start("export", values)), field("Format", format), template, code, recording, drafts, submit("Export")),
      h("p.soft", {}, "You get new files with your corrections. Your own files stay as they are. In ELAN, Praat and tables, drafts are marked as unchecked."),
    ),
    h("datalist", { id: "names" }, folder.recordings.map(([value]) => h("option", { value }))),
    jobPanel(["export"], ready, { replay: true }), result,
  );

  function ready(job) {
    const link = h("a.button.primary", { href: address("download", { job: job.id }) }, "Download ", h("bdi", {}, job.result.name));
    fill(result, card("✓ Ready", link));
    link.focus();
  }
}
