// Sends a file and shows the report's sections as they come. report.js, loaded first, has the pointing and the search.
const ui = Object.fromEntries(all("[id]").map((element) => [element.id, element]));
let current = { file: null, results: [] };
let running = new AbortController();
let lastTask = null;

// Runs one task at a time. Dropping its connection stops the server's work too.
async function run(note, task) {
  running.abort();
  const { signal } = (running = new AbortController());
  lastTask = () => run(note, task);
  ui.progress.removeAttribute("value");
  show(note, "", true);
  try {
    show(await task(signal), "", false);
  } catch (error) {
    if (!signal.aborted) show("", error instanceof TypeError ? `The connection failed: ${error.message}` : error.message, false);
  }
}

function show(note, problem, busy) {
  [ui.note.textContent, ui.problem.textContent] = [note, problem];
  ui.progress.hidden = ui.stop.hidden = !busy;
  ui.download.ariaDisabled = String(busy); // `disabled` would take the focus away
}

async function post(route, query, fields, signal) {
  const body = new FormData();
  for (const [name, value] of Object.entries(fields)) body.append(name, value);
  const headers = ui.token.value ? { Authorization: `Bearer ${ui.token.value.trim()}` } : {};
  const response = await fetch(`${route}?${new URLSearchParams(query)}`, { method: "POST", body, headers, signal });
  ui.access.hidden = response.status !== 401;
  if (response.ok) return response;
  if (response.status === 401) ui.token.focus();
  const { error } = await response.json().catch(() => ({})); // a proxy's own refusal may be no JSON
  throw new Error(error ?? `The server answered ${response.status}`);
}

async function* jsonLines(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let piece; !(piece = await reader.read()).done; ) {
    const lines = (rest + piece.value).split("\n");
    rest = lines.pop();
    yield* lines.map((line) => JSON.parse(line));
  }
}

function read(file) {
  if (!file) return;
  run(`Reading ${file.name}…`, async (signal) => {
    const { results } = (current = { file, results: [] });
    ui.results.replaceChildren();
    [ui.tools.hidden, ui.welcome.hidden, ui.query.value] = [true, false, ""];
    const limit = ui.file.dataset.maxBytes;
    if (file.size > limit) throw new Error(`larger than the limit of ${limit / 2 ** 20} MiB`);
    const response = await post("preview", { preset: ui.preset.value }, { file }, signal);
    for await (const { result, html, total } of jsonLines(response)) {
      signal.throwIfAborted();
      results.push(result);
      ui.results.insertAdjacentHTML("beforeend", html); // the server has escaped all text in it
      [ui.tools.hidden, ui.welcome.hidden] = [false, true];
      [ui.progress.max, ui.progress.value] = [total, results.length];
      ui.note.textContent = `Read ${results.length} of ${total} pages…`;
      search();
    }
    const failure = results.find((result) => result.error);
    if (failure) throw new Error(`Not all was read: ${failure.error}`);
    const words = results.reduce((sum, page) => sum + page.words.length, 0);
    return `Read ${words} word${words === 1 ? "" : "s"}`;
  });
}

function download() {
  if (ui.download.ariaDisabled === "true") return;
  const { value: format, dataset } = ui.format.selectedOptions[0];
  const { file } = current;
  const results = new Blob(current.results.map((result) => `${JSON.stringify(result)}\n`));
  run(`Writing ${format}…`, async (signal) => {
    const response = await post("convert", { format }, { file, results }, signal);
    const link = document.createElement("a");
    link.href = URL.createObjectURL(await response.blob());
    link.download = file.name + dataset.suffix;
    link.click();
    setTimeout(URL.revokeObjectURL, 60_000, link.href);
    return `Saved ${link.download}`;
  });
}

async function copy() {
  const rowText = (row) => (row.cells ? [...row.cells] : [row]).map((cell) => cell.textContent).join("\t");
  const text = all(".text").map((page) => all("p, tr", page).map(rowText).join("\n")).join("\n\n");
  try {
    await navigator.clipboard.writeText(text);
    ui.note.textContent = "Copied";
  } catch {
    getSelection().selectAllChildren(ui.results); // only HTTPS and localhost have a clipboard
    ui.note.textContent = "This browser lets only you copy: the text is selected";
  }
}

for (const [button, input] of [[ui.choose, ui.file], [ui.photograph, ui.camera]]) {
  button.addEventListener("click", () => input.click());
  input.addEventListener("change", () => {
    read(input.files[0]);
    input.value = ""; // so that the same file can be chosen again
  });
}
for (const kind of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(kind, (event) => {
    event.preventDefault();
    document.body.classList.toggle("dragged-over", kind === "dragover");
    if (kind === "drop") read(event.dataTransfer.files[0]);
  });
}
ui.welcome.addEventListener("click", (event) => event.target.matches("a") || ui.file.click());
document.addEventListener("paste", (event) => read(event.clipboardData.files[0]));
ui.preset.addEventListener("change", () => read(current.file));
ui.copy.addEventListener("click", copy);
ui.download.addEventListener("click", download);
ui.stop.addEventListener("click", () => {
  running.abort();
  show("Stopped", "", false);
});
ui.access.addEventListener("submit", (event) => {
  event.preventDefault();
  lastTask();
});
