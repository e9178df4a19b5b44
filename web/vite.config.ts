import { defineConfig } from "vite";

export default defineConfig({
  build: {
    outDir: "../src/purrform/studio/static",
    emptyOutDir: true,
    rolldownOptions: { input: ["index.html", "phone.html"] },
    chunkSizeWarningLimit: 1200, // kB; it is served from the same machine
  },
});
