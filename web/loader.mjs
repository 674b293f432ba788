// Each view is a WebAssembly module of its own, so that a visit downloads only the one it shows.
const view = new URLSearchParams(location.search).get("view") === "replay" ? "replay" : "live";
const notice = /** @type {HTMLElement} */ (document.getElementById("notice"));

/** @param {string} message */
function fail(message) {
  notice.className = "failure";
  notice.textContent = message;
  document.body.prepend(notice);
}

addEventListener("error", ({ error }) => {
  if (error instanceof WebAssembly.RuntimeError)
    fail("ratelab has crashed. Please reload the page.");
});

try {
  const [wasm, glue] = await Promise.all([
    fetch(`./${view}_view_bg.wasm`),
    import(`./${view}_view.js`),
  ]);
  if (!wasm.ok) throw new Error(`the server answered ${wasm.status}`);
  await glue.default({ module_or_path: wasm });
  notice.remove();
} catch (error) {
  fail(`ratelab could not load its WebAssembly (${error}). Reload, or try a current browser.`);
}
