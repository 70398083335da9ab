// Brings node_modules and dist up to date, and does nothing if they are. `build.rs` and `cargo xtask` run it.

import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import fs from "node:fs";
import process from "node:process";

const fail = (message) => {
  console.error(message);
  process.exit(1);
};

const oldest = JSON.parse(fs.readFileSync("package.json", "utf8")).engines.node.replace(">=", "");
if (process.versions.node.localeCompare(oldest, "en", { numeric: true }) < 0) {
  fail(`Node ${oldest} or newer is needed, and this is ${process.versions.node}`);
}

// Git gives files new times at will, so their content is what counts.
function digest(paths, hash = createHash("sha256")) {
  for (const path of paths.filter((it) => fs.existsSync(it))) {
    if (fs.statSync(path).isDirectory()) {
      const names = fs.readdirSync(path).sort();
      const below = names.map((name) => `${path}/${name}`);
      digest(below, hash);
    } else {
      hash.update(`${path}\0`).update(fs.readFileSync(path));
    }
  }
  return hash;
}

/** Runs a command, unless these files are as its last run left them. */
function make(name, command, paths, more = "") {
  const [stamp, now] = [`node_modules/.${name}`, () => digest(paths).update(more).digest("hex")];
  if (fs.existsSync(stamp) && fs.readFileSync(stamp, "utf8") === now()) return;
  // On Windows, only a shell starts `npm`.
  if (spawnSync(command, { shell: true, stdio: "inherit" }).status !== 0) fail(`\`${command}\` failed`);
  fs.writeFileSync(stamp, now());
}

make("installed", "npm ci --include=dev --no-audit --no-fund", ["package-lock.json"]);
// `build.rs` watches the same sources. The extension's manifest has the release's number.
const sources = ["src", "extension.js", "package.json", "tsconfig.json", "vite.config.js"];
make("built", "npm run build", [...sources, "dist"], process.env.CARGO_PKG_VERSION);
