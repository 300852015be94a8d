/** A plain static server for dist/web, as GitHub Pages is: under a path, with gzip, and with no special headers. */

import { readFileSync, readdirSync } from "node:fs";
import { extname, join, relative } from "node:path";
import { gzipSync } from "node:zlib";

const FOLDER = join(import.meta.dirname, "../../dist/web");
export const PATH = "/some/path/";

/** @type {Record<string, string | undefined>} */
const TYPES = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".css": "text/css",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
};

/**
 * @param {string} config Served in place of the site's own config.json.
 * @returns {import("node:http").RequestListener}
 */
export function site(config) {
  const entries = readdirSync(FOLDER, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = entries.map((entry) => join(entry.parentPath, entry.name));
  const files = new Map(paths.map((path) => [PATH + relative(FOLDER, path), gzipSync(readFileSync(path))]));
  files.set(`${PATH}config.json`, gzipSync(config));
  return ({ url = "" }, response) => {
    const path = url === PATH ? `${PATH}index.html` : url;
    const file = files.get(path);
    const type = TYPES[extname(path)] ?? "application/octet-stream";
    if (file) response.writeHead(200, { "content-type": type, "content-encoding": "gzip" }).end(file);
    else response.writeHead(404).end();
  };
}
