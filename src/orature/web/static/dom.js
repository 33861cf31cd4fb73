// Elements are built, never parsed, so that users' text stays text.

export function h(name, attributes = {}, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes.filter(Boolean));
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(key, value === true ? "" : value);
  }
  return fill(element, ...children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(9).filter(child => child || child === 0));
  return element;
}

// In the language of the recordings, whichever way it runs.
export const written = text => h("bdi.written", {}, text);

export const button = (label, onclick, more = {}) => h("button", { type: "button", onclick, ...more }, label);

export const submit = label => h("button.primary", {}, label);

export const field = (label, control) => h("label.field", {}, h("span", {}, label), control);

export const tick = (label, attributes) =>
  h("label.tick", {}, h("input", { type: "checkbox", ...attributes }), h("span", {}, label));

// A choice is a value, or a value and its label.
export function select(name, choices) {
  const pairs = choices.map(choice => (Array.isArray(choice) ? choice : [choice, choice]));
  return h("select", { name }, pairs.map(([value, label]) => h("option", { value }, label)));
}

export function form(action, ...children) {
  function onsubmit(event) {
    event.preventDefault();
    action(Object.fromEntries(new FormData(event.target, event.submitter)));
  }
  return h("form.row", { onsubmit }, children);
}

export const card = (title, ...children) => h("section.card", {}, title && h("h2", {}, title), children);

export const empty = (title, ...advice) => h("div.empty", {}, h("h2", {}, title), h("p", {}, advice));

export const busy = text => h("p.busy", { role: "status" }, text);

export const fault = (...text) => h("p.fault", { role: "alert" }, h("b", {}, "⚠ "), text);

// A heading that begins with # is of a column of numbers.
export function table(headings, rows) {
  const kind = column => (headings[column].startsWith("#") ? ".number" : "");
  const head = headings.map((text, n) => h(`th${kind(n)}`, { scope: "col" }, text.replace("#", "")));
  const body = rows.map(cells => h("tr", {}, cells.map((cell, n) => h(`td${kind(n)}`, {}, cell))));
  return h("table", {}, h("thead", {}, h("tr", {}, head)), h("tbody", {}, body));
}

// A filter and a page of rows, since a browser takes seconds to lay out thousands.
export function paged(headings, items, nameOf, cellsOf, size = 100) {
  const [rows, where] = [h("div"), h("span.soft", { role: "status" })];
  const filter = h("input", { type: "search", placeholder: "Filter by name", "aria-label": "Filter by name", oninput: () => show(0) });
  const [back, on] = [button("‹ Previous", () => show(first - size)), button("Next ›", () => show(first + size))];
  const plain = text => text.normalize("NFC").toLowerCase();
  let first = 0;
  function show(from) {
    const found = items.filter(item => plain(nameOf(item)).includes(plain(filter.value)));
    first = Math.max(0, from < found.length ? from : first < found.length ? first : 0);
    const part = found.slice(first, first + size);
    fill(rows, table(headings, part.map(cellsOf)));
    where.textContent = found.length > size ? `${first + 1}–${first + part.length} of ${found.length}` : `${found.length} shown`;
    back.hidden = on.hidden = found.length <= size;
  }
  show(0);
  const element = h("div", {}, h("div.row.middle", {}, filter, h("span.grow"), where, back, on), rows);
  return { element, update: newer => ((items = newer), show(first)) };
}

export function clock(seconds, digits = 0) {
  const rounded = Number(seconds.toFixed(digits));
  const [hours, minutes] = [Math.floor(rounded / 3600), Math.floor(rounded / 60) % 60];
  const rest = (rounded % 60).toFixed(digits).padStart(digits ? digits + 3 : 2, "0");
  return hours ? `${hours}:${String(minutes).padStart(2, "0")}:${rest}` : `${minutes}:${rest}`;
}

export const percent = value => (value == null ? "" : `${value.toFixed(1)}%`);

export const count = (number, thing) => `${number.toLocaleString("en")} ${thing}${number === 1 ? "" : "s"}`;

export const place = (page, values = {}) => `#${page}?${new URLSearchParams(values)}`;

export const editorLink = (recording, start) =>
  h("a", { href: place("editor", start == null ? { recording } : { recording, at: start }) }, h("bdi", {}, recording));
