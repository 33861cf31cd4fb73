const token = new URLSearchParams(location.search).get("token");

export const address = (path, values = {}) => `/api/${path}?${new URLSearchParams({ ...values, token })}`;

export async function request(path, values, options) {
  let response;
  try {
    response = await fetch(address(path, values), options);
  } catch {
    throw new Error("The workbench has stopped. Start it again, and open its new address.");
  }
  if (response.ok) return response;
  const isJson = response.headers.get("content-type") === "application/json";
  const answer = isJson ? await response.json() : { error: await response.text() };
  throw Object.assign(new Error(answer.error ?? answer.detail?.[0]?.msg ?? response.statusText), { current: answer.current });
}

export const get = async (path, values) => (await request(path, values)).json();

export async function post(path, body, values) {
  const headers = { "Content-Type": "application/json" };
  return (await request(path, values, { method: "POST", headers, body: JSON.stringify(body) })).json();
}

export const modelNames = async kind => (await get("models")).filter(model => model.kind === kind).map(model => model.name);

// Only one thing sounds at a time.
export const player = Object.assign(document.body.appendChild(new Audio()), { from: 0 });

export function play(recording, start, end) {
  player.from = start = Math.max(start, 0);
  player.src = address("sound", { recording, start, end: Math.min(end, start + 600) });
  player.play().catch(error => {
    if (error.name === "NotSupportedError") throw new Error(`${recording} cannot be played.`);
  });
}
