// What the storage promises, through the probe.
import assert from "node:assert/strict";
import { setTimeout } from "node:timers/promises";
import { browser, siteTest } from "./site.js";

const KB = 1000;
const FULL = /the save cannot be written: the browser's storage is full/;

siteTest("the storage keeps the contract of Disk", async (site) => {
  await (await site.withProbeClass()).evaluate(() => Probe.check_contract());
});

siteTest("a page may open its saves many times, and they keep their identity", async (site) => {
  const identities = (page) => page.evaluate(() => Promise.all([
    Probe.identity("One"),
    Probe.identity("One"),
    new Promise((resolve) => Probe.identity_then("One", resolve)),
    Probe.identity("Two"),
  ]));
  const page = await site.withProbeClass();
  const first = await identities(page);
  assert.deepEqual(first.map((it) => it === first[0]), [true, true, true, false]);
  await page.close();
  assert.deepEqual(await identities(await site.withProbeClass()), first);
});

siteTest("the first save asks for persistent storage", async (site) => {
  const page = await site.withProbe(() => {
    const persist = navigator.storage.persist.bind(navigator.storage);
    globalThis.asked = 0;
    navigator.storage.persist = () => (asked++, persist());
  });
  assert.equal(await page.evaluate(() => asked), 0);
  await page.evaluate(() => probe.save("slot", 1, 9).then(() => probe.save("slot", 2, 9)));
  assert.equal(await page.evaluate(() => asked), 1);
  const [answer, isPersistent] = await page.evaluate(async () => [await Probe.persist(), await navigator.storage.persisted()]);
  assert.equal(answer, isPersistent);
});

siteTest("calls that block on a desktop return, and a folder is refused with advice", async (site) => {
  const page = await site.withProbe();
  await page.evaluate(() => (probe.save_and_wait("slot", 7), probe.flush()));
  await assert.rejects(page.evaluate(() => Probe.open_a_folder()), /open the saves with `savestone-web`/);
  await page.close();
  assert.deepEqual(await (await site.withProbe()).evaluate(() => probe.load("slot")), [7, false]);
});

siteTest("a tab that closes or crashes in mid-save leaves the last confirmed save, or a later one", async (site) => {
  let page = await site.withProbe();
  for (const [round, delayMs] of [0, 3, 10, 20, 40, 70].entries()) {
    let confirmed;
    const session = await browser.newCDPSession(page);
    const hasSaved = page.waitForEvent("console");
    page.on("console", (line) => (confirmed = Number(line.text())));
    await page.evaluate((number) => void (async () => {
      for (; ; number++) {
        await probe.save("slot", number, 150_000);
        console.log(number);
      }
    })(), round * 1000);
    await hasSaved;
    await setTimeout(delayMs);
    if (round % 2 === 1) {
      session.send("Page.crash").catch(() => {});
      await page.waitForEvent("crash");
    }
    await page.close();

    page = await site.withProbe();
    const [number, isRecovered] = await page.evaluate(() => probe.load("slot"));
    assert(number >= confirmed && !isRecovered, `${number} was loaded after ${confirmed} was confirmed`);
  }
});

siteTest("a full quota reaches the game however it saves, and the stored save stays", async (site) => {
  await site.setQuota(500 * KB);
  const page = await site.withProbe();
  const load = (page) => page.evaluate(() => probe.load("slot"));
  await page.evaluate(() => probe.save("slot", 1, 20_000));

  await assert.rejects(page.evaluate(() => probe.save("slot", 2, 900_000)), FULL);
  assert.deepEqual(await load(page), [1, false]);
  await assert.rejects(page.evaluate(() => (probe.save_blocking("slot", 3, 900_000), probe.flush())), FULL);
  assert.deepEqual(await load(page), [1, false]);

  // This game never asks, and is told by its next save.
  await Promise.all([page.waitForEvent("console"), page.evaluate(() => probe.save_blocking("slot", 4, 900_000))]);
  await assert.rejects(page.evaluate(() => probe.save_blocking("other", 5, 9)), /an earlier change was not stored/);
  await page.evaluate(() => probe.flush());
  await page.close();

  const reloaded = await site.withProbe();
  assert.deepEqual(await load(reloaded), [1, false]);
  assert.deepEqual(await reloaded.evaluate(() => probe.load("other")), [5, false]);
});

siteTest("over its quota a game can still delete, and then save", async (site) => {
  await site.setQuota(500 * KB);
  const page = await site.withProbe();
  await page.evaluate(() => probe.save("large", 1, 500_000));
  await site.setQuota(300 * KB);
  await assert.rejects(page.evaluate(() => probe.save("slot", 2, 200_000)), FULL);
  await page.evaluate(() => (probe.delete("large"), probe.flush()));
  await page.evaluate(() => probe.save("slot", 2, 200_000));
});

siteTest("a save whose bytes the browser has lost is damaged, and its backup loads", async (site) => {
  const page = await site.withProbe();
  await page.evaluate(async () => {
    await probe.save("slot", 1, 9);
    await probe.save("slot", 2, 9);
    const done = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
    const transaction = (await done(indexedDB.open("savestone/Probe"))).transaction(["names", "contents"], "readwrite");
    transaction.objectStore("contents").delete(await done(transaction.objectStore("names").get("slot.sav")));
    await new Promise((resolve) => (transaction.oncomplete = resolve));
  });
  await page.close();
  assert.deepEqual(await (await site.withProbe()).evaluate(() => probe.load("slot")), [1, true]);
});

siteTest("once the site's data is cleared, a save fails and says what to do", async (site) => {
  const page = await site.withProbe();
  await page.evaluate(() => probe.save("slot", 1, 9));
  const session = await browser.newCDPSession(page);
  await session.send("Storage.clearDataForOrigin", { origin: site.origin, storageTypes: "indexeddb" });
  await page.evaluate(() => probe.save("slot", 2, 9)).then(assert.fail, () => {});
  await assert.rejects(page.evaluate(() => probe.save("slot", 3, 9)), /reload the page/);
});

siteTest("a browser that denies its storage is an error, and never an empty list of saves", async (site) => {
  const page = await site.withProbeClass(() => {
    indexedDB.open = () => {
      delete indexedDB.open;
      throw new DOMException("", "SecurityError");
    };
  });
  await assert.rejects(page.evaluate(() => Probe.identity("One")), /denies this page its storage/);
  // The failed try has let go of its lock.
  await page.evaluate(() => Probe.identity("One"));
});
