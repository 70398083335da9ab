// Builds a page, which `--mode` names, into the three files that `lib.rs` embeds.

import { defineConfig } from "vite";

const BASES = { watch: "/debug/", console: "/" };

export default defineConfig(({ mode }) => ({
  root: `src/${mode}`,
  base: BASES[mode],
  build: {
    outDir: `../../dist/${mode}`,
    emptyOutDir: true,
    modulePreload: false,
    // The notices of the libraries that are bundled, which packages must carry.
    license: { fileName: "notices.md" },
    // For older browsers, `light-dark()` would be rewritten to follow the system and not the chosen theme.
    cssTarget: ["chrome123", "firefox120", "safari17.5"],
    // It is read once, so one file is the fastest.
    chunkSizeWarningLimit: 1000,
    rolldownOptions: {
      // "use client" in a library means nothing to a page that no server renders.
      checks: { moduleLevelDirective: false },
      output: { entryFileNames: "app.js", assetFileNames: "app[extname]", comments: { legal: true } },
    },
  },
}));
