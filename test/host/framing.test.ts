import { PassThrough } from "node:stream";
import fc from "fast-check";
import { expect, test } from "vitest";
import { frame, readFrames } from "../../server/protocol/framing.ts";

test("messages arrive whole and in order, however their bytes are cut up", () => {
  const message = fc.record({ text: fc.string({ unit: "grapheme", maxLength: 600, size: "max" }) });
  fc.assert(
    fc.property(fc.array(message), fc.integer({ min: 1, max: 3000 }), (messages, size) => {
      const stream = new PassThrough();
      const read = [];
      readFrames(stream, { onMessage: (item) => read.push(item), onFault: (fault) => read.push(fault) });
      const bytes = Buffer.from(messages.map(frame).join(""));
      for (let at = 0; at < bytes.length; at += size) stream.emit("data", bytes.subarray(at, at + size));
      expect(read).toEqual(messages);
    }),
    { seed: 1, numRuns: 50 },
  );
});
