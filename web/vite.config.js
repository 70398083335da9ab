// Builds the debug page into the three files that `picket` embeds.

import { defineConfig } from "vite";

export default defineConfig({
  root: "src/watch",
  base: "/debug/",
  build: {
    outDir: "../../dist/watch",
    emptyOutDir: true,
    modulePreload: false,
    // For older browsers, `light-dark()` would be rewritten to follow the system and not the chosen theme.
    cssTarget: ["chrome123", "firefox120", "safari17.5"],
    // It is read from loopback, so one file is the fastest.
    chunkSizeWarningLimit: 1000,
    rolldownOptions: {
      // "use client" in a library means nothing to a page that no server renders.
      checks: { moduleLevelDirective: false },
      output: { entryFileNames: "app.js", assetFileNames: "app[extname]", comments: { legal: true } },
    },
  },
});
