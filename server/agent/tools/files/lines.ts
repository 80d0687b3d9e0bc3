/** The text with each line ending as LF. A lone CR counts as one only in a file that has no LF. */
export function withPlainEndings(text: string): string {
  return text.replace(text.includes("\n") ? /\r\n/g : /\r/g, "\n");
}

export function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split(text.includes("\n") ? "\n" : "\r").length;
}
