// The browser tests, which `cargo xtask web` runs. They share one Chromium.
import { after } from "node:test";
import { browser } from "./site.js";
import "./example.js";
import "./storage.js";
import "./worlds.js";

after(() => browser.close());
