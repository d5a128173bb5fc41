// Talking to the server. A failure is thrown with a message that is fit to show.

export const address = (path, query = {}) =>
  `/api/${path}?${new URLSearchParams(Object.entries(query).filter(([, value]) => value != null))}`;

export async function request(path, query, options) {
  const response = await fetch(address(path, query), options).catch(() => {
    throw new Error("The server does not answer. Is homebody serve still running?");
  });
  if (response.ok) return response;
  const isJson = response.headers.get("content-type") === "application/json";
  const details = isJson ? await response.json() : { error: await response.text() };
  throw Object.assign(new Error(details.error), details, { status: response.status });
}

export const get = async (path, query) => (await request(path, query)).json();

export async function post(path, query, body) {
  const sent = body instanceof Blob ? { body } : { body: JSON.stringify(body), headers: { "content-type": "application/json" } };
  return (await request(path, query, { method: "POST", ...sent })).json();
}

export const pageOf = (name) => `/?${new URLSearchParams({ recording: name })}`;
