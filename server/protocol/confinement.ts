/** How this machine confines the commands of scratch forks. */
export type ConfinementInfo =
  | {
      name: "bubblewrap" | "sandbox-exec";
      /** How a fork gets folders such as `node_modules`. A read-only one is copied when a command asks for the network. */
      dependencies: "overlay" | "read-only" | "copy";
    }
  /** Commands ask first, and there are no stub forks. */
  | { name: "none"; dependencies: "copy"; reason: string; hint: string };
