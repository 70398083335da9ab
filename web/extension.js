// Builds the browser extension into dist/extension, once for each family of browsers.

import fs from "node:fs";
import path from "node:path";
import { build } from "vite";

const here = (...names) => path.join(import.meta.dirname, ...names);
const read = (name) => fs.readFileSync(here(name), "utf8");

/** A model's API may be called from any page, and a frame without an address is still its maker's. */
const EVERYWHERE = {
  matches: ["http://*/*", "https://*/*", "file:///*"],
  run_at: "document_start",
  all_frames: true,
  match_about_blank: true,
  match_origin_as_fallback: true,
};
const MANIFEST = {
  manifest_version: 3,
  name: "Picket",
  version: /^version = "([\d.]+)/m.exec(read("../Cargo.toml"))[1],
  description: "Checks what you send to AI sites against the rules on this machine.",
  permissions: ["nativeMessaging", "storage"],
  action: { default_popup: "popup.html" },
  content_scripts: [
    { ...EVERYWHERE, js: ["page.js"], world: "MAIN" },
    { ...EVERYWHERE, js: ["content.js"] },
  ],
};
// The ids are also in crates/commands/src/browser/extension.rs.
const FAMILIES = {
  chromium: {
    minimum_chrome_version: "126",
    background: { service_worker: "background.js" },
    // It is public, and only keeps the id the same in every folder.
    key: "MIIBIjANBgkqhkiG9w0BAQEFAAOCAQ8AMIIBCgKCAQEAxDIyzRgv3jZl3Fb9oY4HSgfEQwhtLFjQXITcaQ+agQh4qmkzG994vlPEXK+eGtyMXRp99/jxnkQGHpRYn3m4CsxZn8cDTmNBWgkVraJpONrHBM2JW6xiUSuzIZt8QFqFb4OalNqTyxlgJX0LcEZ/3LLBdXq8o3A4knRYJr4eAu+rVMsZlYItOP9kScRP0eYXXJ1GgzQCfh8YzJSufqrj/BA6qQM9YkJj+UEcms5bNrXc4MP/6BcGDhDwApqE3eTrR/ng+SXO21P8BidGZ6I72iSGHuTEkUQ6tHQSyFpbwHFYQsQ2JgC83dGPECOkgYaXTQaxUTP/QFGGASTqQcDMHQIDAQAB",
  },
  firefox: {
    background: { scripts: ["background.js"] },
    browser_specific_settings: { gecko: { id: "extension@picket.dev", strict_min_version: "128.0" } },
  },
};

const files = {
  "popup.html": read("src/extension/popup/popup.html"),
  "popup.css": read("src/parts/theme.css") + read("src/extension/popup/popup.css"),
};
for (const name of ["background", "content", "page", "popup"]) {
  // A content script cannot be a module. Unminified, a person can read what runs in their pages.
  const lib = { entry: here("src/extension", name, "main.ts"), formats: ["iife"], name };
  const options = { lib, write: false, minify: false, rolldownOptions: { output: { strict: true } } };
  const [{ output }] = await build({ configFile: false, logLevel: "warn", build: options });
  files[`${name}.js`] = output[0].code;
}
for (const [family, own] of Object.entries(FAMILIES)) {
  const folder = here("dist/extension", family);
  const manifest = JSON.stringify({ ...MANIFEST, ...own }, null, 2);
  fs.rmSync(folder, { recursive: true, force: true });
  fs.mkdirSync(folder, { recursive: true });
  for (const [name, text] of Object.entries({ ...files, "manifest.json": manifest })) {
    fs.writeFileSync(path.join(folder, name), text);
  }
}
