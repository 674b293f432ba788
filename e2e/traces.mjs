// Holds the page to the known values of two public traces: node e2e/traces.mjs FOLDER
import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { startSite, stats } from "./site.mjs";

const known = await readFile(
  new URL("../tests/fixtures/public-traces.json", import.meta.url),
  "utf8",
);
const site = await startSite();
try {
  for (const { file, window, columns } of JSON.parse(known)) {
    const { page, faults } = await site.open(`?view=replay&limit=10&window=${window}`);
    await page.setInputFiles("input[type=file]", join(process.argv[2] ?? "", file));
    const smallest = page.locator("[data-curve] td:first-of-type");
    await smallest.first().waitFor();
    const shown = {
      accepted: await stats(page, "accepted"),
      rejected: await stats(page, "rejected"),
      clients_rejected: await stats(page, "clients"),
      peak: await stats(page, "peak"),
      "smallest_limit/100": (await smallest.allInnerTexts()).map(Number),
    };
    assert.deepEqual([shown, faults], [columns, []]);
    console.log(`${file}: the page shows the known values`);
  }
} finally {
  await site.stop();
}
