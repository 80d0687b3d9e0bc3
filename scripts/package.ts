import { packageExtension } from "./distribution.ts";

await packageExtension();
