import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { after, afterEach, test } from "node:test";
import { gzipSync } from "node:zlib";
import { monkey } from "./monkey.mjs";
import { press, startSite, stats, type } from "./site.mjs";

const site = await startSite();
afterEach(() => Promise.all(site.browser.contexts().map((context) => context.close())));
after(() => site.stop());

const line = (address, second, path = "/") =>
  `${address} - - [01/Mar/2024:10:00:${second} +0000] "GET ${path} HTTP/1.1" 200 1 "-" "curl"\n`;
/** One client sends 3 on each side of a boundary, and another sends 1. */
const OLDER = line("192.0.2.1", "09").repeat(3);
const NEWER = line("192.0.2.1", "10").repeat(3) + line("192.0.2.2", "11", "/api/x");
const file = (name, content) => ({ name, mimeType: "text/plain", buffer: Buffer.from(content) });

async function replay(...files) {
  const opened = await site.open("?view=replay&limit=3&window=10s");
  await opened.page.setInputFiles("input[type=file]", files);
  return opened;
}

test("rotated and gzipped logs are one log, and the answers follow the limit", async () => {
  const files = [file("access.log", `${NEWER}not a line\n`), file("1.gz", gzipSync(OLDER))];
  const { page, faults } = await replay(...files);
  await page.getByText("3 per 10 s would have refused 0 to 1 of 2 clients.").waitFor();
  assert.deepEqual(await stats(page, "rejected"), [3, 0, 3, 3, 3]);
  assert.deepEqual(await stats(page, "peak"), [3, 6, 3, 3, 3]);
  await page.getByText("access.log line 5").waitFor();

  await type(page, "Limit", "6");
  await page.getByText("6 per 10 s would have refused nobody").waitFor();
  assert.deepEqual(faults, []);
});

test("a client opens in the lanes on its first refusal", async () => {
  const { page } = await replay(file("access.log", OLDER + NEWER));
  await press(page, "192.0.2.1");
  await page.getByText("3 of 3 used in the last 10 s, so no room; retry in 9 s.").waitFor();
  await page.getByText("Request at 10:00:10").waitFor();
  await page.getByText("Showing 2024-03-01 UTC").waitFor();
});

test("find my limit leaves chosen clients out, and its numbers set the limit", async () => {
  const { page } = await replay(file("access.log", OLDER + NEWER));
  const smallest = (name) =>
    page.locator("[data-curve=sliding-log]").getByRole("button", { name }).first();
  await smallest("6").click();
  await page.getByText("6 per 10 s would have refused nobody").waitFor();
  await page.getByRole("checkbox", { name: "192.0.2.1" }).check();
  await smallest("1").waitFor();
});

test("fields and the path filter can be changed", async () => {
  const { page } = await replay(file("access.log", OLDER + NEWER));
  await page.getByRole("combobox", { name: "Client" }).selectOption("all one client");
  await page.getByText("7 requests from 1 client").waitFor();
  await page.getByLabel("Path starts with").fill("/api");
  await page.keyboard.press("Enter");
  await page.getByText("1 request from 1 client").waitFor();
});

test("ambiguous dates and unreadable files get a cause and no verdict", async () => {
  const { page } = await replay(file("a.csv", "time,client\n01/02/2024 10:00:00,a\n"));
  await page.getByText("This log gave no answer").waitFor();
  assert.equal(await page.locator(".verdict").count(), 0);
  await page.getByRole("combobox", { name: "Dates" }).selectOption("day first");
  await page.getByText("1 request from 1 client, 2024-02-01").waitFor();

  await page.setInputFiles("input[type=file]", file("poem.txt", "roses are red\n"));
  await page.getByText("This log gave no answer").waitFor();
  assert.equal(await page.locator(".verdict").count(), 0);
});

test("pasted text stays text, in the page and in the CSV", async () => {
  const { page, faults } = await site.open("?view=replay&limit=1");
  const name = "=1+<img src=x>";
  await press(page, "Paste text");
  await page.getByLabel("Log lines").fill(`time,client\n${`1700000000.5,${name}\n`.repeat(2)}`);
  await press(page, "Replay this text");
  await press(page, name);
  const saving = press(page, "Save affected clients as CSV");
  const [download] = await Promise.all([page.waitForEvent("download"), saving]);
  assert.ok((await readFile(await download.path(), "utf8")).includes(`'${name}`));
  assert.deepEqual([await page.locator("img").count(), faults], [0, []]);
});

test("a dropped file is read, and reading can be cancelled", async () => {
  const { page } = await site.open("?view=replay");
  const drop = async (copies) => {
    const dataTransfer = await page.evaluateHandle(
      ([text, copies]) => {
        const data = new DataTransfer();
        data.items.add(new File(Array(copies).fill(new Blob([text])), "dropped.log"));
        return data;
      },
      [NEWER.repeat(2_500), copies],
    );
    await page.dispatchEvent("main", "drop", { dataTransfer });
  };
  await drop(1_000);
  await press(page, "Cancel");
  await page.getByText("Drop yesterday").waitFor();
  await drop(1);
  await page.getByText("10,000 requests from 2 clients").waitFor();
});

test("a worker that does not load is reported", async () => {
  const page = await site.browser.newPage();
  await page.route("**/replay_worker_bg.wasm", (route) => route.fulfill({ status: 404 }));
  await page.goto(`${site.url}?view=replay`);
  await page.getByText(/The replay worker (stopped|could not)/).waitFor();
});

test("the sample is labelled synthetic, and survives any order of controls", async () => {
  const { page, faults } = await site.open("?view=replay");
  await press(page, "Try the sample");
  await page.getByText("Synthetic sample").waitFor();
  await press(page, "scraper");
  await page.evaluate(monkey, { seed: 7, actions: 300 });
  assert.deepEqual(faults, []);
});
