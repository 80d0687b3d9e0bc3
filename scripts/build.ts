import { buildDistribution } from "./distribution.ts";

await buildDistribution();
