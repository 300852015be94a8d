/** `serve.js ADDRESS PORT CERTIFICATE KEY CONFIG` serves the site to a test's browsers. It prints its path, and each request. */

import { readFileSync } from "node:fs";
import { createServer } from "node:https";

import { PATH, site } from "./site.js";

const [address, port, certificate = "", key = "", config = ""] = process.argv.slice(2);
createServer({ cert: readFileSync(certificate), key: readFileSync(key) }, site(config))
  .on("request", ({ method = "", url = "" }) => console.log(method, url))
  .listen(Number(port), address, () => console.log(PATH));
