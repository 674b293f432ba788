import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { after, afterEach, test } from "node:test";
import { monkey } from "./monkey.mjs";
import { press, startSite, stats, type } from "./site.mjs";

const site = await startSite();
afterEach(() => Promise.all(site.browser.contexts().map((context) => context.close())));
after(() => site.stop());

test("the burst plays under a sub-path, with nothing of the replay loaded", async () => {
  const { page, faults, loaded } = await site.open();
  await press(page, "Burst across boundary");
  await page.getByText("let 20 through").waitFor();
  assert.deepEqual((await stats(page, "peak")).slice(1), [20, 10, 11]);
  assert.deepEqual(loaded.sort(), ["", "live_view.js", "live_view_bg.wasm"]);
  assert.deepEqual(faults, []);
});

test("it says so when the WebAssembly does not load", async () => {
  const page = await site.browser.newPage();
  await page.route("**/*.wasm", (route) => route.fulfill({ status: 404 }));
  await page.goto(site.url);
  assert.match(await page.locator("#notice.failure").innerText(), /could not load.*404/);
});

test("a slider works by keyboard, and a bad value is named and undone", async () => {
  const { page } = await site.open();
  await page.getByRole("slider", { name: "Limit" }).press("ArrowRight");
  await page.waitForURL(/limit=12/);
  await type(page, "Window", "soon");
  await page.getByRole("alert").getByText('invalid window "soon"').waitFor();
  assert.equal(await page.getByLabel("Window, exact value").inputValue(), "1s");
});

test("a tap explains a request in every lane, and zooming keeps it", async () => {
  const viewport = { width: 390, height: 844 };
  const { page, faults } = await site.open("?rate=100000", { viewport, hasTouch: true });
  await page.waitForFunction(
    () => document.querySelector("[data-stat=rejected]").dataset.value > 1e5,
  );
  await page.getByRole("img", { name: "Fixed window" }).tap({ position: { x: 330, y: 30 } });
  const heading = await page.getByText(/^(Band of|Request at)/).innerText();
  assert.equal(await page.locator(".why").count(), 4);
  await press(page, "Zoom in");
  assert.equal(await page.locator(".toolbar .heading").innerText(), heading);
  assert.deepEqual(faults, []);
});

test("a preset sets the lanes and says what to watch", async () => {
  const { page } = await site.open();
  await press(page, "Smoothing");
  await page.getByText("Watch the leaky one").waitFor();
  const lanes = await page.locator(".lane h2").allInnerTexts();
  assert.deepEqual(lanes, ["Token bucket", "Sliding log", "Leaky bucket"]);
});

test("the link, the Rust and the picture can be taken away", async () => {
  const query = "?rate=14&limit=7&window=1s&ban=5/1m";
  const permissions = ["clipboard-read", "clipboard-write"];
  const { page } = await site.open(query, { permissions });
  const copied = async (button) => {
    await press(page, button);
    await page.locator(".copy", { hasText: button }).getByText("Copied").waitFor();
    return page.evaluate(() => navigator.clipboard.readText());
  };
  await page.getByText("Take it with you").click();
  assert.equal(await copied("Copy link"), site.url + query);
  await page.getByLabel("Code for").selectOption("sliding-log");
  assert.match(await copied("Copy Rust"), /"sliding-log:7\/1s".*\s+\.with_ban\("5\/1m"/);

  const [download] = await Promise.all([
    page.waitForEvent("download"),
    press(page, "Save chart as PNG"),
  ]);
  const picture = await readFile(await download.path());
  assert.deepEqual([picture.toString("latin1", 1, 4), picture.readUInt32BE(16)], ["PNG", 2000]);
});

test("more than the machine can simulate slows time, and the page says so", async () => {
  const { page } = await site.open("?rate=1000000");
  await page.getByLabel("Speed").selectOption("3600×");
  await page.getByText("Time slowed to").waitFor();
  await press(page, "Pause");
  await page.getByRole("button", { name: "Play" }).waitFor();
  const [accepted, rejected] = [await stats(page, "accepted"), await stats(page, "rejected")];
  assert.equal(new Set(accepted.map((count, lane) => count + rejected[lane])).size, 1);
});

test("a tab that got no frames for an hour goes on where it was", async () => {
  const { page, faults } = await site.open("?rate=1000");
  await page.evaluate(() => {
    const request = requestAnimationFrame;
    window.requestAnimationFrame = (frame) => request((time) => frame(time + 3_600_000));
  });
  const rejected = async () => (await stats(page, "rejected"))[0];
  const seen = (await rejected()) + 500;
  await page.waitForFunction(
    (seen) => document.querySelector("[data-stat=rejected]").dataset.value > seen,
    seen,
  );
  assert.ok((await rejected()) < 60_000);
  assert.deepEqual(faults, []);
});

test("controls worked in any order raise no fault", async () => {
  const { page, faults } = await site.open();
  await page.evaluate(monkey, { seed: 7, actions: 400 });
  assert.deepEqual(faults, []);
});
