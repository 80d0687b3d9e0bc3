import { buildDeclarations, buildPrograms, packageExtension } from "./distribution.ts";

await buildPrograms();
buildDeclarations();
await packageExtension();
