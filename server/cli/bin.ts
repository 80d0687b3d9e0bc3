#!/usr/bin/env node

/** A hook runs at every step of another agent, so it loads nothing that the other verbs need. */
async function dispatch(args: string[]): Promise<void> {
  const verb = args.find((word, at) => !word.startsWith("-") && args[at - 1] !== "-C");
  const isHook = verb === "hook" && !args.includes("--help") && !args.includes("-h");
  const { main } = await (isHook ? import("./hook/main.ts") : import("./main.ts"));
  await main(args);
}

void dispatch(process.argv.slice(2));
