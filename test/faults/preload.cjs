// Loaded into the host through NODE_OPTIONS, so that the product needs no hooks for tests. While the file that
// FAULT_PLAN names is there, it counts the host's writes and syncs, traces them, and makes one of them go wrong.
const fs = require("node:fs");

const planFile = process.env.FAULT_PLAN;
const real = { ...fs };
const paths = new Map();
let planText;
let step = 0;
let nested = false;

const writes = ["writeFileSync", "appendFileSync", "writeSync"];
const changes = ["renameSync", "unlinkSync", "symlinkSync", "ftruncateSync"];
const syncs = ["fsync", "fsyncSync", "fdatasyncSync"];

if (process.argv[1]?.endsWith("host.cjs")) {
  fs.openSync = (path, ...rest) => {
    const descriptor = real.openSync(path, ...rest);
    paths.set(descriptor, path);
    return descriptor;
  };
  for (const name of [...writes, ...changes, ...syncs]) {
    fs[name] = (...args) => {
      if (nested) return real[name](...args);
      nested = true;
      try {
        intercept(name, args);
        return real[name](...args);
      } finally {
        nested = false;
      }
    };
  }
}

function intercept(name, [target, data]) {
  const text = real.existsSync(planFile) ? real.readFileSync(planFile, "utf8") : undefined;
  if (text !== planText) step = 0;
  planText = text;
  if (!text) return;
  const { fault, at } = JSON.parse(text);
  const path = name === "renameSync" || name === "symlinkSync" ? data : (paths.get(target) ?? target);
  // A pipe is on no disk.
  if (typeof path === "number") return;
  real.appendFileSync(`${planFile}.trace`, `${JSON.stringify([name, String(path)])}\n`);

  step++;
  const needsRoom = writes.includes(name) || syncs.includes(name);
  const strikes = fault === "crash" ? step === at : fault === "full" && step >= at && needsRoom;
  if (!strikes) return;
  // Only writeSync is used for writes that fit in one sector, and so cannot tear.
  if (name === "writeFileSync" || name === "appendFileSync")
    real[name](target, data.slice(0, data.length >> 1));
  if (fault === "full") throw Object.assign(new Error("ENOSPC: no space left on device"), { code: "ENOSPC" });
  real.unlinkSync(planFile);
  process.kill(process.pid, "SIGKILL");
}
