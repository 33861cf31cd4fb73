import { get, modelNames } from "./api.js";
import { desk } from "./desk.js";
import { button, card, editorLink, empty, field, fill, form, h, select, submit } from "./dom.js";
import { jobPanel, start } from "./jobs.js";
import { soundView } from "./sound.js";

export const needsModel = () => empty("There is no model yet", "Train one under ", h("a", { href: "#models" }, "Models"), ".");

export async function review(visit) {
  const page = { saved, step, reopen: entry => open(queue.findIndex(each => each.id === entry.id)) };
  let [queue, models, work] = await Promise.all([get("queue"), modelNames("recogniser"), desk(visit, page)]);
  let [at, turn] = [0, 0];
  const [main, summary] = [h("div"), h("p.soft", { role: "status" })];
  const minutes = h("input", { type: "number", name: "minutes", value: 10, min: 0.1, step: "any", required: true });
  const choosing = models.length > 0 && form(values => (queue[at] || fill(main), start("review", values)), field("Model", select("model", models)), field("Minutes", minutes), submit("Choose what to review"));
  const jobs = jobPanel(["review"], async () => {
    if (await work.flush()) (queue = await get("queue")), await open(queue.findIndex(isDraft));
  });
  fill(work.actions, button("Skip", () => work.move(1)));
  fill(visit.root, h("div.row", {}, h("div.grow", {}, h("h1", {}, "Review"), summary), choosing), jobs, main);
  await open(queue.findIndex(isDraft));

  function isDraft(entry) {
    return !entry.checked;
  }

  function saved(entry) {
    queue = queue.map(old => (old.id === entry.id ? entry : old));
    tell();
  }

  function tell() {
    summary.textContent = queue.length ? `${queue.length - queue.filter(isDraft).length} of ${queue.length} checked` : "Correct the speech that would teach the model most.";
  }

  async function step(by) {
    await open(at + by < queue.length ? Math.max(at + by, 0) : queue.findIndex(isDraft));
    if (queue[at]) work.hear(true);
  }

  async function open(number) {
    const [entry, own] = [queue[(at = number)], ++turn];
    tell();
    if (!entry) {
      const finished = empty("All checked", "Train again under ", h("a", { href: "#models" }, "Models"), ", to learn from these.");
      return fill(main, queue.length ? finished : models.length ? empty("The queue is empty", "Say how many minutes of speech you can check, and choose.") : needsModel());
    }
    const sound = await soundView(entry.recording, { moved: work.retime, overview: false });
    if (own !== turn) return;
    page.sound = sound;
    fill(main, card("", h("div.row.middle", {}, h("b", {}, `${at + 1} of ${queue.length}`), editorLink(entry.recording, entry.start), h("span.grow"), sound.tools), sound.element, work.element));
    work.open(entry);
    work.text.focus();
  }
}
