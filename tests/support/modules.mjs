// Run the page's modules with no page: modules.mjs FILE... Each line in is [a function's source,
// its arguments], where it can name all that the files export. Each line out is its result.
import { createInterface } from "node:readline";
import { runnerImport } from "../../web/node_modules/vite/dist/node/index.js";

for (const file of process.argv.slice(2)) {
  Object.assign(globalThis, (await runnerImport(file, { logLevel: "silent" })).module);
}
for await (const line of createInterface({ input: process.stdin })) {
  const [source, values] = (0, eval)(line); // not as JSON, which has no NaN
  console.log(JSON.stringify((0, eval)(source)(...values)));
}
