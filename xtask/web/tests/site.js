// Chromium, and for each test a site of its own, whose storage starts empty.
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import { test } from "node:test";
import { chromium } from "playwright-core";
import { serve } from "../serve.js";

const { SITE, EXCHANGE, CHROMIUM, PATH } = process.env;

/** A path in the folder that is shared with the native run. */
export const exchanged = (...names) => join(EXCHANGE, ...names);
export const native = JSON.parse(readFileSync(exchanged("native.json")));

const executablePath = [...PATH.split(delimiter), "."].map((it) => resolve(it, CHROMIUM)).find(existsSync);
assert(executablePath, `there is no \`${CHROMIUM}\`: install Chromium, or name it with --chromium`);

// With a profile, IndexedDB is on a real disk.
export const browser = await chromium.launchPersistentContext(exchanged("profile"), {
  executablePath,
  chromiumSandbox: process.getuid?.() !== 0,
  args: ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"],
  viewport: { width: 1000, height: 680 },
});
browser.setDefaultTimeout(60_000);

class Site {
  pages = [];
  /** Exceptions that no script caught, and panics. */
  faults = [];

  constructor(origin) {
    this.origin = origin;
  }

  async open(path) {
    const page = await browser.newPage();
    this.pages.push(page);
    page.on("pageerror", (error) => this.faults.push(error.message));
    page.on("console", (line) => line.text().includes("panicked") && this.faults.push(line.text()));
    await page.goto(this.origin + path);
    return page;
  }

  /** A page in which `Probe` is that class of the probe's, after `setUp` has run there. */
  async withProbeClass(setUp = () => {}) {
    const page = await this.open("/empty");
    await page.evaluate(setUp);
    await page.evaluate(async () => {
      const module = await import("/probe.js");
      await module.default();
      globalThis.Probe = module.Probe;
    });
    return page;
  }

  /** A page in which `probe` has the saves open. */
  async withProbe(setUp) {
    const page = await this.withProbeClass(setUp);
    await page.evaluate(async () => void (globalThis.probe = await Probe.open()));
    return page;
  }

  /** Sets the site's quota, or lifts it. */
  async setQuota(bytes) {
    // A quota lasts as long as the session that has set it.
    this.session ??= await browser.newCDPSession(await this.open("/empty"));
    await this.session.send("Storage.overrideQuotaForOrigin", { origin: this.origin, quotaSize: bytes });
  }
}

export function siteTest(name, run) {
  test(name, { timeout: 180_000 }, async () => {
    const { server, origin } = await serve(SITE, 0);
    const site = new Site(origin);
    try {
      await run(site);
    } finally {
      await Promise.all(site.pages.map((page) => page.close()));
      server.close().closeAllConnections();
      assert.deepEqual(site.faults, []);
    }
  });
}
