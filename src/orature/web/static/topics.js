import { get, modelNames, play } from "./api.js";
import { button, card, clock, editorLink, empty, field, fill, form, h, paged, select, submit, written } from "./dom.js";
import { jobPanel, start } from "./jobs.js";
import { freshName } from "./models.js";
import { saver } from "./saving.js";
import { playButton } from "./search.js";

export async function topics(visit) {
  const folder = await get("folder");
  const [labels, timelines, typing] = [new Map(), new Map(), new Map()];
  const [actions, known, keywords] = [h("div.row"), h("datalist", { id: "topics" }), h("aside")];
  const saves = saver(saved);
  const list = paged(["Recording", "Your label", "Timeline"], [], row => row[0], cells, 50);
  const jobs = jobPanel(["train_topics", "predict_topics"], load);
  const listing = folder.recordings.length ? card("", list.element) : empty("No recordings yet", "Add some under Recordings.");
  visit.unsaved = () => saves.isWaiting() || typing.size > 0;
  visit.save = () => Promise.all([...typing.keys()].map(save));
  fill(
    visit.root,
    h("div.row", {}, h("div.grow", {}, h("h1", {}, "Topics"), h("p.soft", {}, "Label some recordings, train, and tag the rest. ", saves.status)), actions),
    saves.trouble, jobs, jobPanel(["keywords"], showKeywords, { replay: true }), h("div.columns", {}, listing, keywords), known,
  );
  await load();

  async function load(job) {
    const [entries, models] = await Promise.all([get("topics"), modelNames("topics")]);
    timelines.clear();
    for (const entry of entries) {
      if (entry.layer === "label") labels.set(entry.recording, entry);
      else timelines.set(entry.recording, [...(timelines.get(entry.recording) ?? []), entry]);
    }
    const task = (value, label) => h("button", { name: "task", value }, label);
    const using = form(({ task, model }) => start(task, { model }), field("Model", select("model", models)), task("predict_topics", "Tag all recordings"), task("keywords", "Show keywords"));
    fill(actions, models.length > 0 && using, form(async () => (await visit.save(), start("train_topics", { name: freshName("topics", models) })), submit("Train on the labels")));
    listTopics();
    if (!typing.size) list.update(folder.recordings);
    if (job?.task === "train_topics") await start("keywords", { model: job.options.name });
  }

  function saved(entry) {
    labels.set(entry.recording, entry);
    if (typing.get(entry.recording) === entry.text) typing.delete(entry.recording);
    listTopics();
  }

  function listTopics() {
    fill(known, [...new Set([...labels.values()].map(label => label.text))].map(value => h("option", { value })));
  }

  function save(recording) {
    const wanted = () => (typing.has(recording) ? [{ start: 0, end: null, ...labels.get(recording), recording, layer: "label", deleted: false, text: typing.get(recording) }] : []);
    return saves.save(wanted, () => (typing.delete(recording), list.update(folder.recordings)));
  }

  function cells([recording, seconds]) {
    const oninput = event => (typing.set(recording, event.target.value.trim().replace(/\s+/g, " ")), saves.say("Typing…"));
    const value = typing.get(recording) ?? labels.get(recording)?.text;
    const label = h("input", { dir: "auto", list: "topics", size: 14, "aria-label": `Topic of ${recording}`, value, oninput, onchange: () => save(recording) });
    const whole = { recording, start: 0, end: typeof seconds === "number" ? seconds : 600 };
    return [[playButton(whole), editorLink(recording)], label, h("div.timeline", {}, timelines.get(recording)?.map(passage))];
  }

  function passage({ recording, start, end, text, confidence }) {
    const title = `${text}, ${clock(start)}–${clock(end)}, ${Math.round(confidence * 100)}% sure`;
    const part = button([h("bdi", {}, text), h("small", {}, ` ${Math.round(confidence * 100)}%`)], () => play(recording, start, end), { title, "aria-label": `Play ${title}` });
    part.style.flexGrow = end - start;
    return part;
  }

  function showKeywords({ result }) {
    const line = keyword => h("li", {}, written(keyword.text), h("div", {}, keyword.occurrences.filter(each => each.recording).map(each => playButton(each))));
    const groups = [...new Set(result.map(keyword => keyword.topic))].map(topic => [h("h3", {}, h("bdi", {}, topic)), h("ul.keywords", {}, result.filter(keyword => keyword.topic === topic).map(line))]);
    fill(keywords, card("Keywords", h("p.soft", {}, result.length ? "The sounds that mark each topic. The IPA is a guess." : "None were found."), groups));
  }
}
