#!/usr/bin/env node

/** A hook runs at every step of another agent, so it loads nothing that the other verbs need. */
async function dispatch(args: string[]): Promise<void> {
  const { main } = await import("./main.ts");
  await main(args);
}

void dispatch(process.argv.slice(2));
