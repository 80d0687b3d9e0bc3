/** Says why a text that looks like part of a file is not. */

/** Characters that a model reads as plainer ones, or not at all. */
const LOOKALIKES: [pattern: RegExp, name: string, plain: string][] = [
  [/[\u00a0\u2007\u202f]/gu, "a no-break space", " "],
  [/(?! )\p{Zs}/gu, "a special space", " "],
  [/\p{Cf}/gu, "an invisible character", ""],
  [/\p{Mn}/gu, "a combining accent", ""],
  [/[\u2018\u2019]/gu, "a curly quote", "'"],
  [/[\u201c\u201d]/gu, "a curly quote", '"'],
  [/[\u2010-\u2015\u2212]/gu, "a typographic dash", "-"],
];

/** Undefined unless `old` differs from a part of `text` only in what is hard to see. */
export function nearMiss(text: string, old: string): string | undefined {
  const wanted = plainly(old);
  const start = plainly(text).indexOf(wanted);
  if (start < 0) return undefined;
  const stretch = linesBetween(text, start, start + wanted.length);
  for (const [has, lacks, holder] of [
    [stretch, old, "The file"],
    [old, stretch, "`old`"],
  ] as const) {
    for (const [pattern, name] of LOOKALIKES) {
      const odd = has.match(pattern)?.find((character) => !lacks.includes(character));
      const code = odd?.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0");
      if (code)
        return `${holder} has ${name} (U+${code}) there, and the other does not: match the file exactly.`;
    }
  }
  return wanted !== "" && squeezed(text).includes(squeezed(old))
    ? "It differs from the file only in spaces, tabs or blank lines: copy those exactly."
    : undefined;
}

function squeezed(text: string): string {
  return text.replace(/\s+/g, "");
}

function plainly(text: string): string {
  return squeezed(
    LOOKALIKES.reduce((rest, [pattern, , plain]) => rest.replace(pattern, plain), text.normalize("NFD")),
  );
}

/** The lines that hold a stretch of the plain text. */
function linesBetween(text: string, start: number, end: number): string {
  const lines: string[] = [];
  let at = 0;
  for (const line of text.split("\n")) {
    if (at >= end) break;
    at += plainly(line).length;
    if (at > start) lines.push(line);
  }
  return lines.join("\n");
}
