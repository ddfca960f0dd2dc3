// Cargo's runner for tests that are built for wasm32-wasip1: `node wasi.mjs TESTS.wasm [FILTER]`.
//
// A panic ends a WebAssembly instance, so each test gets one of its own. A test that asks for what
// WebAssembly lacks is named and left out.

import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { WASI } from "node:wasi";

Error.stackTraceLimit = 30;

const LACKING = [
  ["temporary files", /not supported by WASI yet|no filesystem on/],
  ["folders to list", /same-file is not supported/],
  ["threads", /failed to spawn thread/],
];

const [program, ...filters] = process.argv.slice(2);
const module = await WebAssembly.compile(fs.readFileSync(program));
const folder = fs.mkdtempSync(path.join(os.tmpdir(), "wasi-"));

async function run(...args) {
  const file = path.join(folder, "output");
  const output = fs.openSync(file, "w");
  const options = { args: [program, ...args], env: { CI: "1" }, preopens: { "/": "/" }, stdout: output, stderr: output };
  const wasi = new WASI({ version: "preview1", returnOnExit: true, ...options });
  const imports = wasi.getImportObject();
  let failure = "";
  try {
    const code = wasi.start(await WebAssembly.instantiate(module, imports));
    failure = code === 0 ? "" : `exit code ${code}`;
  } catch (trap) {
    failure = trap.stack;
  }
  fs.closeSync(output);
  return { failure, text: fs.readFileSync(file, "utf8") };
}

const listing = await run("--list", ...filters);
if (listing.failure) {
  throw new Error(`${listing.failure}\n${listing.text}`);
}
const counts = { passed: 0, failed: 0, ignored: 0 };
for (const [, name] of listing.text.matchAll(/^(.+): test$/gm)) {
  const { failure, text } = await run("--exact", name, "--nocapture");
  const lacking = failure && LACKING.find(([, pattern]) => pattern.test(text));
  if (lacking) {
    console.log(`test ${name} ... ignored, it needs ${lacking[0]}`);
  } else if (failure) {
    console.log(`test ${name} ... FAILED: ${failure}\n${text}`);
  }
  counts[failure && !lacking ? "failed" : text.includes(" 1 passed") ? "passed" : "ignored"] += 1;
}
fs.rmSync(folder, { recursive: true });
console.log(`test result: ${counts.failed ? "FAILED" : "ok"}. ${counts.passed} passed; ${counts.failed} failed; ${counts.ignored} ignored`);
process.exit(counts.failed ? 1 : 0);
