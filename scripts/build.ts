import { buildDeclarations, buildPrograms } from "./distribution.ts";

await buildPrograms();
buildDeclarations();
