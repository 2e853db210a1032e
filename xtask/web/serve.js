// Serves one flat folder on 127.0.0.1. As a program, it takes that folder as its argument.
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { basename, extname, join } from "node:path";
import { fileURLToPath } from "node:url";

const TYPES = { ".html": "text/html", ".js": "text/javascript", ".wasm": "application/wasm" };
// Saves belong to an origin, so a player's have to be served from the same port each time.
const PLAYERS_PORT = 8765;

export async function serve(folder, port) {
  const server = createServer(async (request, response) => {
    const name = basename(request.url) || "index.html";
    const body = await readFile(join(folder, name)).catch(() => null);
    response.writeHead(body ? 200 : 404, { "content-type": TYPES[extname(name)] ?? "text/plain" });
    response.end(body ?? "There is no such file.");
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
  return { server, origin: `http://127.0.0.1:${server.address().port}` };
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  console.log(`The game is at ${(await serve(process.argv[2], PLAYERS_PORT)).origin}`);
}
