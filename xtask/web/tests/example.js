// The example's page, as a player uses it.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { exchanged, native, siteTest } from "./site.js";

const KEYS = { n: "ArrowUp", e: "ArrowRight", s: "ArrowDown", w: "ArrowLeft" };

const told = (page, text) => page.locator("#message", { hasText: text }).waitFor();
const digest = (page) => page.textContent("#digest");
const menu = (page) => page.locator("#menu b").allTextContents();

/** Clicks a button in the menu's line for `slot`. */
function press(page, slot, name) {
  const line = page.locator("#menu li", { has: page.getByText(slot, { exact: true }) });
  return line.getByRole("button", { name, exact: true }).click();
}

async function newGame(site) {
  const page = await site.open("/");
  await told(page, "A new game.");
  return page;
}

async function play(page, moves) {
  await page.click("h1");
  for (const move of moves) {
    await page.keyboard.press(KEYS[move]);
  }
}

async function save(page, slot, answer = `Saved ${slot}.`) {
  await page.fill("#slot", slot);
  await page.click("#save button");
  await told(page, answer);
}

async function upload(page, name, buffer, answer) {
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), page.click("#upload")]);
  await chooser.setFiles({ name, buffer, mimeType: "application/octet-stream" });
  await told(page, answer);
}

async function download(page, slot) {
  const [file] = await Promise.all([page.waitForEvent("download"), press(page, slot, "Download")]);
  await file.saveAs(exchanged("downloads", file.suggestedFilename()));
  return readFileSync(exchanged("downloads", `${slot}.sav`));
}

siteTest("a game that is saved, reloaded and played on ends as the native run does", async (site) => {
  const page = await newGame(site);
  await play(page, native.moves[0]);
  await save(page, "half time");
  await page.reload();
  await told(page, "Loaded the latest save.");
  await play(page, native.moves[1]);
  assert.equal(await digest(page), native.game);

  // The native run loads this one.
  await save(page, "from the web");
  await download(page, "from the web");
  assert.deepEqual(await menu(page), ["from the web", "half time"]);
  assert.match(await page.textContent("#menu small"), new RegExp(new Date().getFullYear()));
  await page.screenshot({ path: `${process.env.SITE}/../screenshot.png` });
});

siteTest("a desktop's save is uploaded beside the stored one, and downloads as the same bytes", async (site) => {
  const [page, file] = [await newGame(site), readFileSync(exchanged("desktop", "quicksave.sav"))];
  await play(page, "nn");
  await save(page, "quicksave");
  const stored = await digest(page);
  await upload(page, "quicksave.sav", file, "Uploaded as quicksave (2).");

  await page.reload();
  await press(page, "quicksave", "Load");
  assert.equal(await digest(page), stored);
  await press(page, "quicksave (2)", "Load");
  await play(page, native.moves[1]);
  assert.equal(await digest(page), native.game);
  assert.deepEqual(await download(page, "quicksave (2)"), file);
});

siteTest("a bad upload is named, and changes nothing", async (site) => {
  const [page, file] = [await newGame(site), readFileSync(exchanged("desktop", "quicksave.sav"))];
  await save(page, "quicksave");
  for (const [bytes, answer] of [
    [Buffer.from("<html>Not found, and this page is all that the server sent</html>"), "does not start like a save"],
    [file.subarray(0, file.length - 9), "cut short"],
    [readFileSync(exchanged("desktop", "cave.sav")), "one file of a world"],
    [Buffer.alloc(2 << 20), "over the `max_bytes` limit"],
  ]) {
    await upload(page, "quicksave.sav", bytes, answer);
  }
  assert.deepEqual(await menu(page), ["quicksave"]);
});

siteTest("a second tab is told that the saves are locked, and gets them once the first has closed", async (site) => {
  const first = await newGame(site);
  const second = await site.open("/");
  await told(second, "The saves are locked");
  await play(first, "ee");
  await save(first, "from the first tab");
  await first.close();

  await second.click("#retry");
  await told(second, "Loaded the latest save.");
  assert.deepEqual(await menu(second), ["from the first tab"]);
});

siteTest("a save that starts as the page goes away is there afterwards", async (site) => {
  const page = await newGame(site);
  await play(page, "sse");
  const left = await digest(page);
  await page.reload();
  await told(page, "Loaded the latest save.");
  assert.equal(await digest(page), left);
});

siteTest("a database at version 1, as the manual describes it, opens", async (site) => {
  const file = new Uint8Array(readFileSync(exchanged("desktop", "quicksave.sav")));
  await (await site.open("/empty")).evaluate((file) => new Promise((resolve) => {
    const request = indexedDB.open("savestone/Savestone Lantern", 1);
    request.onupgradeneeded = () => {
      request.result.createObjectStore("names").put("7", "quicksave.sav");
      request.result.createObjectStore("contents").put(file, "7");
      request.result.createObjectStore("about").put("0b1e1e8c-5a53-4d0e-9c43-0d6c6a1f7b21", "identity");
    };
    request.onsuccess = () => resolve(request.result.close());
  }), file);

  const page = await site.open("/");
  await told(page, "Loaded the latest save.");
  await play(page, native.moves[1]);
  assert.equal(await digest(page), native.game);
});

siteTest("a slot's name is text, and follows the rules of a desktop", async (site) => {
  const page = await newGame(site);
  await save(page, "Zoe\u0308 &amp; co");
  await save(page, "ZO\u00cb &amp; co", "differs only in case or accents");
  await save(page, "<b>", "the name is not allowed");
  assert.deepEqual(await menu(page), ["Zo\u00eb &amp; co"]);
});
