// Bundles the page's libraries and its font into static/vendor/, with their licences.

import { readFile, readdir, rm, writeFile } from "node:fs/promises";
import { build } from "esbuild";

const FOLDER = "static/vendor";

const SOURCES = {
  "d3.js": `
    export { rgb } from "d3-color";
    export { format } from "d3-format";
    export { scaleLinear, scaleLog } from "d3-scale";
    export { interpolateViridis, schemeObservable10 } from "d3-scale-chromatic";`,
  "lit-html.js": `
    export { html, nothing, render } from "lit-html";
    export { live } from "lit-html/directives/live.js";
    export { repeat } from "lit-html/directives/repeat.js";`,
  "signals.js": `
    export { batch, computed, effect, signal } from "@preact/signals-core";`,
  "socket.js": `export { io } from "socket.io-client";`,
  "font.css": `@import "@fontsource-variable/inter/wght.css";`,
};

/** Bundle one file, and return the folders of the packages that went into it. */
async function bundle([name, contents]) {
  const { metafile } = await build({
    stdin: { contents, resolveDir: ".", loader: name.endsWith(".css") ? "css" : "js" },
    outfile: `${FOLDER}/${name}`,
    loader: { ".woff2": "file" },
    assetNames: "[name]",
    format: "esm",
    bundle: true,
    minify: true,
    metafile: true,
  });
  // The same exports tell TypeScript's checker where each bundle's types are.
  if (name.endsWith(".js")) await writeFile(`${FOLDER}/${name.slice(0, -3)}.d.ts`, contents);
  const packageFolder = /^.*node_modules\/(@[^/]+\/)?[^/]+/;
  return Object.keys(metafile.inputs).flatMap((path) => path.match(packageFolder)?.[0] ?? []);
}

async function licence(folder) {
  const { name, version } = JSON.parse(await readFile(`${folder}/package.json`, "utf8"));
  const file = (await readdir(folder)).find((entry) => /^licen[cs]e/i.test(entry));
  if (!file) throw new Error(`${name} has no licence file.`);
  return `${name} ${version}\n\n${await readFile(`${folder}/${file}`, "utf8")}`;
}

await rm(FOLDER, { recursive: true, force: true });
const folders = new Set((await Promise.all(Object.entries(SOURCES).map(bundle))).flat());
const licences = await Promise.all([...folders].sort().map(licence));
await writeFile(`${FOLDER}/LICENSES.txt`, licences.join(`\n${"-".repeat(80)}\n\n`));
