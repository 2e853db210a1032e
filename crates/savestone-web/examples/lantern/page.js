// Draws the game and its load menu. `lantern.js` is what wasm-bindgen makes of the Rust example.
import init, { Lantern } from "./lantern.js";

const MOVES = { ArrowUp: "n", ArrowRight: "e", ArrowDown: "s", ArrowLeft: "w" };
const CELLS = { "@": "keeper", o: "flask", ".": "grass" };
const $ = (selector) => document.querySelector(selector);

let lantern;
let hasMoved = false;

/** Runs `action`, and shows the text that it returns or the error that it throws. */
async function attempt(action) {
  let text, isFailure = false;
  try {
    text = await action();
  } catch (error) {
    [text, isFailure] = [error.message, true];
  }
  if (lantern) {
    drawGame();
    drawMenu();
  }
  $("#retry").hidden = Boolean(lantern);
  $("#message").textContent = text ?? "";
  $("#message").classList.toggle("failure", isFailure);
}

function drawGame() {
  const cell = (sign) => Object.assign(document.createElement("div"), { className: CELLS[sign] });
  $("#field").replaceChildren(...[...lantern.field().replaceAll("\n", "")].map(cell));
  $("#title").textContent = lantern.title();
  $("#digest").textContent = lantern.digest();
}

function drawMenu() {
  $("#menu").replaceChildren(...lantern.menu().map(({ slot, title, saved_at_ms }) => {
    const line = $("#entry").content.cloneNode(true);
    const date = saved_at_ms ? `, ${new Date(saved_at_ms).toLocaleString()}` : "";
    line.querySelector("b").textContent = slot;
    line.querySelector("small").textContent = title + date;
    const [load, download, remove] = line.querySelectorAll("button");
    load.onclick = () => attempt(() => loaded(slot));
    download.onclick = () => attempt(() => lantern.download(slot));
    remove.onclick = () => confirm(`Delete ${slot}?`) && attempt(async () => {
      await lantern.delete(slot);
      return `Deleted ${slot}.`;
    });
    return line;
  }));
}

function loaded(slot) {
  const isRecovered = lantern.load(slot);
  hasMoved = false;
  return isRecovered ? "The latest save is damaged, so an earlier one was loaded." : `Loaded ${slot ?? "the latest save"}.`;
}

function move(direction) {
  lantern.play(direction);
  hasMoved = true;
  drawGame();
}

async function start() {
  await init();
  lantern = await Lantern.open();
  $("main").hidden = false;
  return lantern.menu().length > 0 ? loaded() : "A new game.";
}

$("#retry").onclick = () => attempt(start);
$("#new").onclick = () => attempt(() => {
  lantern.new_game();
  hasMoved = false;
  return "A new game.";
});
$("#upload").onclick = () => attempt(async () => {
  const slot = await lantern.upload();
  return slot && `Uploaded as ${slot}.`;
});
$("#save").onsubmit = (event) => {
  event.preventDefault();
  attempt(async () => {
    const slot = $("#slot").value;
    hasMoved = false;
    await lantern.save(slot).catch((error) => {
      hasMoved = true;
      throw error;
    });
    return `Saved ${slot}.`;
  });
};
for (const button of document.querySelectorAll("[data-move]")) {
  button.onclick = () => move(button.dataset.move);
}
document.onkeydown = (event) => {
  if (lantern && event.key in MOVES && event.target !== $("#slot")) {
    event.preventDefault();
    move(MOVES[event.key]);
  }
};
// This is the last event that a page can count on. It comes before the tab closes, too.
document.onvisibilitychange = () => {
  if (document.hidden && hasMoved) {
    attempt(async () => {
      await lantern.autosave();
      return "Autosaved.";
    });
  }
};

attempt(start);
