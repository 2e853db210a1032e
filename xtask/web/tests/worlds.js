// Worlds, in place and as saved games, through the probe.
import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { exchanged, native, siteTest } from "./site.js";

const [half, all] = native.days;
const dig = (page, from, to) => page.evaluate(([from, to]) => probe.dig(from, to), [from, to]);
const digest = (page) => page.evaluate(() => probe.world_digest());

siteTest("a world that is committed, reloaded and compacted ends as the native run does", async (site) => {
  const first = await site.withProbe();
  await dig(first, 0, 1);
  await dig(first, 1, half);
  await first.close();

  const second = await site.withProbe();
  await dig(second, half, all);
  await second.evaluate(() => probe.compact());
  await second.close();
  assert.equal(await digest(await site.withProbe()), native.cave);
});

siteTest("a world keeps its changes through a full quota, and its next commit stores them", async (site) => {
  await site.setQuota(100_000);
  const page = await site.withProbe();
  await dig(page, 0, 1);
  await assert.rejects(dig(page, 1, half), /the browser's storage is full/);
  await site.setQuota(undefined);
  await dig(page, half, all);
  await page.close();
  assert.equal(await digest(await site.withProbe()), native.cave);
});

siteTest("a desktop's bundle is imported, played on, and exported for the desktop", async (site) => {
  const [first, bundle] = [await site.withProbe(), readFileSync(exchanged("cave.tar"))];
  const upload = (bytes) => first.evaluate((bytes) => probe.import_world("cave.tar", bytes), new Uint8Array(bytes));
  await assert.rejects(upload(bundle.subarray(0, bundle.length / 2)), /cut short/);
  assert.equal(await upload(bundle), "cave");
  await first.close();

  const second = await site.withProbe();
  assert.equal(await second.evaluate(([from, to]) => probe.dig_saved_game("cave", from, to), [half, all]), native.cave);
  // The native run loads this one.
  mkdirSync(exchanged("downloads"), { recursive: true });
  writeFileSync(exchanged("downloads", "cave.tar"), await second.evaluate(() => probe.export_world("cave")));
});
