// The built page, served on loopback under a sub-path, in a real browser.
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname } from "node:path";
import { chromium, firefox } from "playwright-core";

/** @typedef {import("playwright-core").Page} Page */

export const DIST = new URL("../dist/", import.meta.url);
export const FOUR = ["token-bucket", "fixed-window", "sliding-log", "sliding-counter"];
export const FIVE = [...FOUR, "leaky-bucket"];

const BASE = "/some/sub-path/";
const TYPES = new Map([
  [".html", "text/html"],
  [".js", "text/javascript"],
  [".wasm", "application/wasm"],
]);

/** @param {"chromium" | "firefox"} engine */
export async function startSite(engine = "chromium") {
  const server = createServer(async (request, response) => {
    const { pathname } = new URL(request.url ?? "", "http://localhost");
    const name = pathname.startsWith(BASE) ? pathname.slice(BASE.length) || "index.html" : "";
    const body = await readFile(new URL(`./${name}`, DIST)).catch(() => null);
    response.writeHead(body ? 200 : 404, { "content-type": TYPES.get(extname(name)) ?? "" });
    response.end(body);
  });
  const browser = await launch(engine);
  await new Promise((listening) => server.listen(0, "127.0.0.1", () => listening(null)));
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  const url = `http://127.0.0.1:${port}${BASE}`;

  return {
    url,
    browser,
    /**
     * Opens the page. `faults` collects console errors, crashes and requests to anywhere else.
     * @param {string} query
     * @param {import("playwright-core").BrowserContextOptions} options
     */
    async open(query = "", options = {}) {
      const page = await browser.newPage({ viewport: { width: 1280, height: 720 }, ...options });
      /** @type {string[]} */
      const faults = [];
      /** @type {string[]} */
      const loaded = [];
      page.on("pageerror", (error) => faults.push(String(error)));
      page.on("console", (line) => line.type() === "error" && faults.push(line.text()));
      page.on("request", (request) => {
        if (request.url().startsWith(url)) loaded.push(request.url().slice(url.length));
        else if (!/^(data|blob):/.test(request.url())) faults.push(`asked for ${request.url()}`);
      });
      await page.goto(url + query);
      await page.waitForSelector("main");
      return { page, faults, loaded };
    },
    async stop() {
      await browser.close();
      server.close();
    },
  };
}

/** @param {"chromium" | "firefox"} engine */
function launch(engine) {
  if (engine === "firefox") {
    return firefox.launch({ channel: "moz-firefox", executablePath: process.env.FIREFOX });
  }
  const executablePath = process.env.CHROME;
  return chromium.launch(executablePath ? { executablePath } : { channel: "chrome" });
}

/** @param {Page} page @param {string} name */
export function press(page, name) {
  return page.getByRole("button", { name, exact: true }).click();
}

/** Types into a slider's field. @param {Page} page @param {string} label @param {string} value */
export async function type(page, label, value) {
  const field = page.getByLabel(`${label}, exact value`, { exact: true });
  await field.fill(value);
  await field.press("Enter");
}

/** One readout of each lane. @param {Page} page @param {string} name */
export function stats(page, name) {
  return page
    .locator(`[data-algorithm] [data-stat=${name}]`)
    .evaluateAll((readouts) => readouts.map((readout) => Number(readout.dataset.value)));
}

/** The size of the view's WebAssembly memory in bytes. @param {Page} page */
export function wasmMemory(page) {
  return page.evaluate(async (glue) => {
    const { memory } = await (await import(new URL(glue, location.href).href)).default();
    return /** @type {WebAssembly.Memory} */ (memory).buffer.byteLength;
  }, "live_view.js");
}
