// Abuses both views, then leaves the page at full rate: node e2e/stress.mjs chromium|firefox MINUTES
import assert from "node:assert/strict";
import { monkey } from "./monkey.mjs";
import { press, startSite, stats, wasmMemory } from "./site.mjs";

const engine = process.argv[2] === "firefox" ? "firefox" : "chromium";
const minutes = Number(process.argv[3]);
const site = await startSite(engine);
try {
  for (const [index, width] of [1280, 390, 2000].entries()) {
    for (const query of ["?rate=%ff&limit=0&window=%00&algorithms=,", "?view=replay&size=-1"]) {
      const { page, faults } = await site.open(query, { deviceScaleFactor: 1 + index * 0.75 });
      if (query.includes("replay")) await press(page, "Try the sample");
      const working = page.evaluate(monkey, { seed: index + 1, actions: 800 });
      for (const next of [200, 900, width])
        await page.setViewportSize({ width: next, height: 720 });
      await working;
      assert.deepEqual(faults, []);
      await page.close();
    }
  }
  console.log(`${engine}: 4,800 random actions, no fault`);

  const { page, faults } = await site.open("?rate=1000000&limit=400000");
  await page.waitForTimeout(30_000);
  const before = await wasmMemory(page);
  await page.waitForTimeout(minutes * 60_000);
  assert.deepEqual([faults, await wasmMemory(page)], [[], before]);
  const decided = (await stats(page, "accepted"))[0] + (await stats(page, "rejected"))[0];
  console.log(`${engine}: ${decided} requests in ${minutes} min, memory flat at ${before} bytes`);
} finally {
  await site.stop();
}
