// A waveform and a spectrogram, with a stretch marked on them.
import { get, play, player, request } from "./api.js";
import { button, clock, fill, h } from "./dom.js";

const [BANDS, WAVE, WIDEST] = [128, 72, 120];

// `moved` is told when a person drags an edge of the marked stretch.
export async function soundView(recording, { moved, jumped, overview = true } = {}) {
  const { seconds, peaks } = await get("outline", { recording });
  const canvas = h("canvas", { height: WAVE + BANDS, role: "img", "aria-label": "Waveform and spectrogram" });
  const [mark, chosen, head, ruler] = [h("div.mark"), h("div.chosen"), h("div.head"), h("div.ruler")];
  const stage = h("div.stage", { onpointerdown: drag }, canvas, mark, chosen, head);
  const [whole, seen] = [h("canvas", { width: peaks.length, height: 28 }), h("div.mark")];
  const strip = h("div.stage.overview", { hidden: !overview, title: "The whole recording", onclick: jump }, whole, seen);
  const small = (label, name, action) => button(label, action, { "aria-label": name, title: name, class: "small" });
  const tools = h(
    "span", {},
    small("‹", "Earlier", () => look(from - width / 2, width)),
    small("−", "Zoom out", () => look(from - width / 2, width * 2)),
    small("+", "Zoom in", () => look(from + width / 4, width / 2)),
    small("›", "Later", () => look(from + width / 2, width)),
  );
  const view = { seconds, selection: null, element: h("div.sound", {}, strip, stage, h("div.row.middle", {}, ruler)), tools, show, select, look, marked: null };
  let [from, width, asked] = [0, Math.min(seconds, 10), 0];
  bars(whole.getContext("2d"), peaks, 28);
  requestAnimationFrame(follow);
  return view;

  // Marks a stretch, and brings it into sight.
  function show(start, end, stay) {
    view.marked = [start, end];
    view.selection = null;
    const wanted = Math.max((end - start) * 1.5, 6);
    if (stay && asked && start >= from && end <= from + width) return arrange();
    return look(wanted > WIDEST ? start : (start + end - wanted) / 2, wanted);
  }

  function select(start, end) {
    view.selection = end > start ? [start, end] : null;
    arrange();
    view.element.dispatchEvent(new Event("selected"));
  }

  async function look(start, length) {
    width = Math.min(Math.max(length, 0.25), WIDEST, seconds);
    from = Math.max(0, Math.min(start, seconds - width));
    const [turn, columns] = [++asked, Math.min(Math.round((stage.clientWidth || 1100) * devicePixelRatio), 2400)];
    arrange();
    const response = await request("picture", { recording, start: from, end: from + width, columns });
    const bytes = new Uint8Array(await response.arrayBuffer());
    if (turn !== asked) return;
    canvas.width = columns;
    const [context, image] = [canvas.getContext("2d"), new ImageData(columns, BANDS)];
    bytes.subarray(columns).forEach((shade, n) => (image.data[4 * n + 3] = shade));
    context.putImageData(image, 0, WAVE);
    bars(context, bytes.subarray(0, columns), WAVE);
    canvas.dataset.from = from;
  }

  function arrange() {
    cover(mark, view.marked, from, width);
    cover(chosen, view.selection, from, width);
    cover(seen, [from, from + width], 0, seconds);
    fill(ruler, [0, 1, 2, 3, 4].map(n => h("span", {}, clock(from + (width * n) / 4, 1))));
  }

  function follow() {
    const now = player.from + player.currentTime;
    cover(head, !player.paused && [now, now], from, width);
    if (view.element.isConnected || !asked) requestAnimationFrame(follow);
  }

  function jump(event) {
    const time = (event.offsetX / strip.clientWidth) * seconds;
    look(time - width / 2, width);
    jumped?.(time);
  }

  function drag(event) {
    const box = stage.getBoundingClientRect();
    const timeOf = ({ clientX }) => Number((from + width * Math.min(Math.max((clientX - box.left) / box.width, 0), 1)).toFixed(2));
    const began = timeOf(event);
    const edge = moved && view.marked ? view.marked.findIndex(time => Math.abs(time - began) < (8 * width) / box.width) : -1;
    stage.setPointerCapture(event.pointerId);
    stage.onpointermove = now => {
      if (edge < 0) return select(Math.min(began, timeOf(now)), Math.max(began, timeOf(now)));
      view.marked[edge] = timeOf(now);
      arrange();
    };
    stage.onpointerup = now => {
      stage.onpointermove = stage.onpointerup = null;
      if (edge >= 0) return timeOf(now) !== began && moved(...view.marked);
      if (timeOf(now) === began) select(0, 0);
      play(recording, ...(view.selection ?? [began, Math.max(from + width, began + 0.5)]));
    };
  }
}

function cover(element, span, from, width) {
  element.hidden = !span;
  if (!span) return;
  element.style.left = `${(100 * (span[0] - from)) / width}%`;
  element.style.width = `${(100 * (span[1] - span[0])) / width}%`;
}

function bars(context, sizes, height) {
  context.fillStyle = "#14595e";
  sizes.forEach((size, x) => {
    const tall = Math.max((size / 255) * (height - 6), 1);
    context.fillRect(x, (height - tall) / 2, 1, tall);
  });
}
