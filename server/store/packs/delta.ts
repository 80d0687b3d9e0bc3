/** Applies one of git's deltas: two sizes, then instructions that copy from the base or insert new bytes. */
export function applyDelta(base: Buffer, delta: Buffer): Buffer {
  let at = 0;
  const next = (): number => delta.readUInt8(at++);
  const size = (): number => {
    let value = 0;
    for (let scale = 1, byte = 0x80; byte & 0x80; scale *= 0x80) {
      byte = next();
      value += (byte & 0x7f) * scale;
    }
    return value;
  };
  /** A little-endian number, of which only the bytes flagged in `present` are stored. */
  const sparse = (present: number): number => {
    let value = 0;
    for (let index = 0; present >> index; index++) {
      if ((present >> index) & 1) value += next() * 256 ** index;
    }
    return value;
  };

  if (size() !== base.length) throw new Error("The delta belongs to another base.");
  const result = Buffer.allocUnsafe(size());
  let written = 0;
  while (at < delta.length) {
    const instruction = next();
    if (instruction & 0x80) {
      const offset = sparse(instruction & 0x0f);
      const length = sparse((instruction >> 4) & 0x07) || 0x10000;
      written += base.copy(result, written, offset, offset + length);
    } else {
      written += delta.copy(result, written, at, at + instruction);
      at += instruction;
    }
  }
  if (written !== result.length) throw new Error("The delta is cut short.");
  return result;
}
