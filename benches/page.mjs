// Measures the built page in headless Chromium: node benches/page.mjs [LOG_OF_1M_LINES LOG_OF_10M]
import { execFileSync } from "node:child_process";
import { readFileSync, statSync } from "node:fs";
import { brotliCompressSync } from "node:zlib";
import { DIST, press, startSite, stats, wasmMemory } from "../e2e/site.mjs";

const site = await startSite();
/** @param {(string | number)[]} cells */
const row = (...cells) => console.log(`| ${cells.join(" | ")} |`);
/** @param {string[]} cells */
const table = (...cells) =>
  console.log(`\n| ${cells.join(" | ")} |\n|${"---|".repeat(cells.length)}`);
/** @param {number[]} values */
const median = (values) => values.sort((a, b) => a - b)[values.length >> 1] ?? Number.NaN;

async function downloads() {
  table("view", "download, kB brotli");
  for (const query of ["", "?view=replay"]) {
    const { page, loaded } = await site.open(query);
    await page.waitForLoadState("networkidle");
    const files = loaded.map((name) =>
      readFileSync(new URL(name.split("?")[0] || "index.html", DIST)),
    );
    const bytes = files.reduce((sum, file) => sum + brotliCompressSync(file).length, 0);
    row(query ? "replay, with its worker" : "live", (bytes / 1000).toFixed(1));
    await page.close();
  }
}

/** @param {string} query */
async function frames(query, { paused = false } = {}) {
  const { page } = await site.open(`?${query}`);
  if (paused) await press(page, "Pause");
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Performance.enable");
  const sample = async () => {
    const { metrics } = await devtools.send("Performance.getMetrics");
    const metric = (/** @type {string} */ name) =>
      metrics.find((it) => it.name === name)?.value ?? 0;
    const [[accepted = 0], [rejected = 0]] = [
      await stats(page, "accepted"),
      await stats(page, "rejected"),
    ];
    return {
      busy: metric("TaskDuration"),
      script: metric("ScriptDuration"),
      at: metric("Timestamp"),
      decided: accepted + rejected,
    };
  };
  await page.waitForTimeout(4_000);
  const before = await sample();
  const count = await page.evaluate(async (span) => {
    let count = 0;
    for (const end = performance.now() + span; performance.now() < end; count++) {
      await new Promise(requestAnimationFrame);
    }
    return count;
  }, 8_000);
  const after = await sample();
  const perSecond = (after.decided - before.decided) / (after.at - before.at);
  const perFrame = (/** @type {number} */ seconds) => ((seconds * 1000) / count).toFixed(2);
  const megabytes = (await wasmMemory(page)) / 1e6;
  row(
    `\`${query}\`${paused ? ", paused" : ""}`,
    (count / 8).toFixed(0),
    perFrame(after.busy - before.busy),
    perFrame(after.script - before.script),
    perSecond.toFixed(0),
    megabytes.toFixed(0),
  );
  await page.close();
}

/** Runs in the page: the milliseconds from the next change of an input to a new verdict. */
function timeToVerdict() {
  const verdict = () => document.querySelector(".verdict")?.textContent;
  const before = verdict();
  return new Promise((done) => {
    const start = ({ timeStamp } = new Event("change")) => {
      const check = () => verdict() && verdict() !== before && done(performance.now() - timeStamp);
      new MutationObserver(check).observe(document, {
        subtree: true,
        childList: true,
        characterData: true,
      });
    };
    addEventListener("change", start, { capture: true, once: true });
  });
}

/** @param {string} log @param {number} rounds */
async function replay(log, rounds) {
  /** @type {Record<"mawk" | "verdict" | "changed", number[]>} */
  const times = { mawk: [], verdict: [], changed: [] };
  // Whoever reads the file first would also pay for the disk.
  execFileSync("sync");
  execFileSync("wc", ["-l", log]);
  for (let round = 0; round < rounds; round++) {
    const started = performance.now();
    execFileSync("mawk", ["{ n[$1]++ } END { print length(n) }", log]);
    times.mawk.push(performance.now() - started);

    const { page } = await site.open("?view=replay&limit=100&window=1m");
    await page.waitForLoadState("networkidle");
    const reading = page.evaluate(timeToVerdict);
    await page.setInputFiles("input[type=file]", log);
    times.verdict.push(await reading);
    await page.locator("[data-curve]").first().waitFor({ timeout: 120_000 });
    const changing = page.evaluate(timeToVerdict);
    await page.getByRole("slider", { name: "Limit" }).press("ArrowLeft");
    times.changed.push(await changing);
    await page.close();
  }
  const [mawk, verdict, changed] = [
    median(times.mawk),
    median(times.verdict),
    median(times.changed),
  ];
  const size = `${(statSync(log).size / 1e6).toFixed(0)} MB`;
  row(
    size,
    mawk.toFixed(0),
    verdict.toFixed(0),
    `${(verdict / mawk).toFixed(1)}x`,
    changed.toFixed(0),
  );
}

try {
  await downloads();
  table(
    "address",
    "fps",
    "main thread, ms a frame",
    "of it in script",
    "requests/s in each lane",
    "wasm MB",
  );
  // What a frame costs this machine when nothing moves.
  await frames("rate=14", { paused: true });
  for (const query of [
    "rate=14",
    "rate=1000000",
    "rate=1000000&limit=400000",
    "rate=1000000&limit=1&window=100ms",
    "rate=1000000&limit=1000000&window=1d",
    "rate=1000000&limit=1000000&traffic=random&second=1000000/2s&ban=1000000/1s",
    "rate=100000&limit=40000&servers=3",
    "rate=100000&limit=40000&servers=3&sharing=first-pass",
    "rate=100000&limit=40000&servers=3&sharing=racy",
  ]) {
    await frames(query);
  }
  const logs = process.argv.slice(2);
  table("combined log", "mawk, ms", "file to verdict, ms", "against mawk", "changed limit, ms");
  for (const [index, log] of logs.entries()) await replay(log, index === 0 ? 5 : 3);
} finally {
  await site.stop();
}
