import { createHash } from "node:crypto";
import { readdirSync } from "node:fs";

import { type Plugin, build, defineConfig } from "vite";

const SITE = "../dist/web";

/** Builds the service worker last, since it lists every other file. */
function serviceWorker(): Plugin {
  return {
    name: "service-worker",
    async writeBundle(_, bundle) {
      const assets = Object.keys(bundle).filter((name) => name.startsWith("assets/"));
      const files = ["./", "index.html", ...assets, ...readdirSync("public")].sort();
      const version = createHash("sha256").update(files.join()).digest("hex").slice(0, 16);
      await build({
        configFile: false,
        publicDir: false,
        logLevel: "warn",
        define: { SITE_FILES: JSON.stringify(files), SITE_VERSION: JSON.stringify(version) },
        build: {
          outDir: SITE,
          emptyOutDir: false,
          rolldownOptions: { input: "offline/service-worker.ts", output: { entryFileNames: "service-worker.js" } },
        },
      });
    },
  };
}

export default defineConfig({
  // Every address in the site is relative, so it works under any path.
  base: "./",
  worker: { format: "es" },
  oxc: { jsx: { runtime: "automatic", importSource: "preact" } },
  build: { outDir: SITE, emptyOutDir: true, assetsInlineLimit: 0, license: { fileName: "licences-page.txt" } },
  plugins: [serviceWorker()],
});
