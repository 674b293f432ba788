import assert from "node:assert/strict";
import { after, test } from "node:test";
import axe from "axe-core";
import { press, startSite } from "./site.mjs";

const site = await startSite();
after(() => site.stop());

async function assertUsable(page) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() =>
    axe.run({ runOnly: ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"] }),
  );
  assert.deepEqual(
    violations.flatMap(({ id, nodes }) => nodes.map((it) => `${id}: ${it.html}`)),
    [],
  );
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth - innerWidth), 0);
}

const unfold = (page) =>
  page.locator("details").evaluateAll((folds) => {
    for (const fold of folds) fold.open = true;
  });

for (const colorScheme of ["light", "dark"]) {
  for (const width of [1280, 390]) {
    test(`both views are accessible and fit ${width} px, ${colorScheme}`, async () => {
      const options = { colorScheme, viewport: { width, height: 720 } };
      const { page } = await site.open("?limit=1&ban=9/1s&sharing=shared&seed=x", options);
      await assertUsable(page);
      await press(page, "Step");
      await unfold(page);
      await assertUsable(page);

      await page.getByRole("link", { name: "Replay your log" }).click();
      await page.getByText("Drop yesterday").waitFor();
      await assertUsable(page);
      await press(page, "Try the sample");
      await page.locator(".clients").getByRole("button", { name: "scraper" }).click();
      await page.locator("[data-curve]").first().waitFor();
      await unfold(page);
      await assertUsable(page);
      await page.close();
    });
  }
}

test("the controls and four lanes fit the first screen, sharp on HiDPI", async () => {
  const { page } = await site.open("", { deviceScaleFactor: 2 });
  await press(page, "Burst across boundary");
  await page.getByText("let 20 through").waitFor();
  const { y, height } = await page.locator(".chart").boundingBox();
  assert.ok(y + height <= 720, `the chart ends at ${y + height}`);
  const canvas = page.locator(".lane canvas").first();
  assert.equal(await canvas.evaluate((it) => it.width / it.getBoundingClientRect().width), 2);
  await page.close();
});

test("with reduced motion the lanes fill but do not slide", async () => {
  const slides = async (reducedMotion) => {
    const { page } = await site.open("?window=1m&rate=2", { reducedMotion });
    const firstTickAfter = async (accepted) => {
      await page.waitForFunction(
        (accepted) => document.querySelector("[data-stat=accepted]").dataset.value > accepted,
        accepted,
      );
      const x = await page.evaluate(() => {
        const canvas = document.querySelector(".lane canvas");
        const row = canvas.getContext("2d").getImageData(0, 38, canvas.width, 1).data;
        return row.findIndex((channel) => channel < 100) >> 2;
      });
      assert.ok(x >= 0, "no tick was drawn");
      return x;
    };
    const hasMoved = (await firstTickAfter(2)) !== (await firstTickAfter(6));
    await page.close();
    return hasMoved;
  };
  assert.deepEqual([await slides("no-preference"), await slides("reduce")], [true, false]);
});
