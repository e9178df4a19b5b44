// Builds examples/controller, with three.js, into the one page that `purrform clips` fills in.
import { readFileSync } from "node:fs";
import { defineConfig, type Plugin } from "vite";

const EXAMPLE = "../examples/controller";

const onePage: Plugin = {
  name: "one-page",
  enforce: "post",
  generateBundle(_, bundle) {
    for (const [name, chunk] of Object.entries(bundle)) {
      if (chunk.type !== "chunk") continue;
      const licence = readFileSync("node_modules/three/LICENSE", "utf8");
      const source = readFileSync(`${EXAMPLE}/index.html`, "utf8")
        .replace(/<!--.*?-->/s, () => `<!--\nThis page includes three.js.\n\n${licence}-->`)
        .replace(/<script.*<\/script>/s, () => `<script type="module">${chunk.code}</script>`);
      this.emitFile({ type: "asset", fileName: "controller.html", source });
      delete bundle[name];
    }
  },
};

export default defineConfig({
  plugins: [onePage],
  resolve: { dedupe: ["three"] }, // the example has no node_modules of its own
  build: {
    outDir: "../src/purrform/assets/web",
    emptyOutDir: false,
    rolldownOptions: { input: `${EXAMPLE}/main.js`, output: { codeSplitting: false } },
  },
});
