// Python, away from the page's own thread: Pyodide, a few wheels, and session.py.

const plainFetch = fetch;
let starting;

onmessage = async ({ data }) => {
  try {
    if (data.files) {
      starting = start(data.files, data.menu);
      await starting;
    } else {
      postMessage({ answer: await answer(data.request) });
    }
  } catch (error) {
    fail(error);
  }
};

function fail(error) {
  console.error(error);
  const lastLine = String(error.message).trim().split("\n").at(-1); // of Python's traceback
  postMessage({ failure: `Python is not running. ${lastLine}` });
}

async function start({ folder, wheels }, menu) {
  // Pyodide fetches its own files. It reports no progress, and waits for ever if one is missing.
  self.fetch = watchedFetch;
  const [pyodide, session, ...archives] = await Promise.all([
    import(`${folder}pyodide.mjs`).then(({ loadPyodide }) => loadPyodide()),
    fetch("session.py").then((response) => response.text()),
    ...wheels.map((name) => fetch(folder + name).then((response) => response.arrayBuffer())),
  ]);
  self.fetch = plainFetch;

  // A wheel is a zip file, so unpacking it is all the installing that is needed.
  const extractDir = pyodide.runPython("import site; site.getsitepackages()[0]");
  for (const archive of archives) pyodide.unpackArchive(archive, "zip", { extractDir });
  pyodide.runPython(session);
  return pyodide.globals.get("Session")(pyodide.toPy(menu));
}

async function answer({ file, ...request }) {
  const session = await starting;
  if (!file) return session.answer(JSON.stringify(request));

  // A tokenizer comes with this request: the visitor's own file, or the address of one of ours.
  let bytes;
  try {
    const source = file.content ?? (await download(file.address));
    bytes = new Uint8Array(await source.arrayBuffer());
  } catch {
    bytes = undefined; // session.py says so, and goes on with the tokenizer that it has
  }
  return session.answer(JSON.stringify({ ...request, file: file.name }), bytes);
}

async function download(address, options) {
  const response = await plainFetch(address, options);
  if (!response.ok) throw new Error(`The server answered ${response.status}.`);
  return response;
}

// Like `fetch`, but it tells the page of every byte that arrives, and of any failure.
function watchedFetch(address, options) {
  const name = String(address).split("/").at(-1);
  const downloading = download(address, options);
  downloading
    .then((response) => count(response.clone().body.getReader()))
    .catch(() => fail(new Error(`${name} could not be downloaded. Check your connection.`)));
  return downloading;
}

let downloaded = 0;

async function count(reader) {
  for (let part = await reader.read(); !part.done; part = await reader.read()) {
    downloaded += part.value.length;
    postMessage({ downloaded });
  }
}
