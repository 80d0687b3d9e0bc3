import fc from "fast-check";
import { expect, test } from "vitest";
import { ChatAssembler, type ChatDelta } from "../../server/agent/providers/chat-assembler.ts";

function assemble(deltas: ChatDelta[]) {
  const assembler = new ChatAssembler();
  for (const delta of deltas) assembler.add(delta);
  return assembler.answer("origin");
}

const cuts = fc.array(fc.nat(), { maxLength: 6 });
const calls = fc.array(
  fc.record({
    name: fc.constantFrom("read_file", "write_file"),
    args: fc.dictionary(
      fc.string(),
      fc.oneof(fc.string({ unit: "grapheme" }), fc.constant("}{"), fc.constant({ a: {} })),
    ),
    cuts,
  }),
  { maxLength: 5 },
);

function split(text: string, at: number[]) {
  const ends = [...new Set([...at.map((cut) => cut % (text.length + 1)), text.length])].sort((a, b) => a - b);
  return ends.map((end, index) => text.slice(ends[index - 1] ?? 0, end));
}

test("every dialect of streamed calls gives each call once, with its own arguments", () => {
  const dialect = fc.record({
    index: fc.constantFrom("own", "zero", "none"),
    id: fc.constantFrom("first", "every", "none", "same", "fresh"),
    name: fc.constantFrom("first", "every"),
    together: fc.boolean(),
  });
  fc.assert(
    fc.property(calls, dialect, (made, { index, id, name, together }) => {
      // With a new id and a name on every piece, no reader could tell pieces from calls.
      fc.pre(id !== "fresh" || name === "first");
      const pieces = made.flatMap((call, at) =>
        split(JSON.stringify(call.args), call.cuts).map((piece, part) => ({
          index: { own: at, zero: 0, none: undefined }[index],
          id: {
            first: part ? "" : `id${at}`,
            every: `id${at}`,
            none: null,
            same: "id",
            fresh: `id${at}.${part}`,
          }[id],
          function: { name: part === 0 || name === "every" ? call.name : null, arguments: piece },
        })),
      );
      const deltas = together ? [{ tool_calls: pieces }] : pieces.map((piece) => ({ tool_calls: [piece] }));
      expect(assemble(deltas).calls.map((call) => [call.name, call.arguments])).toEqual(
        made.map((call) => [call.name, JSON.stringify(call.args)]),
      );
    }),
    { seed: 5, numRuns: 2000 },
  );
});

test("calls that interleave are told apart by index or by id", () => {
  fc.assert(
    fc.property(calls, fc.boolean(), fc.infiniteStream(fc.nat()), (made, byIndex, choices) => {
      const key = (at: number) => (byIndex ? { index: at } : { id: `id${at}` });
      const deltas: ChatDelta[] = made.map(({ name }, at) => ({
        tool_calls: [{ ...key(at), function: { name } }],
      }));
      const queues = made.map((call, at) => ({ at, pieces: split(JSON.stringify(call.args), call.cuts) }));
      for (let open = queues; open.length > 0; open = open.filter(({ pieces }) => pieces.length > 0)) {
        const { at, pieces } = open[choices.next().value % open.length];
        deltas.push({ tool_calls: [{ ...key(at), function: { arguments: pieces.shift() } }] });
      }
      expect(assemble(deltas).calls.map((call) => JSON.parse(call.arguments))).toEqual(
        made.map(({ args }) => args),
      );
    }),
    { seed: 6, numRuns: 500 },
  );
});

test("text and reasoning come out whole wherever they are cut", () => {
  const words = fc.string({ unit: "grapheme", minLength: 1 });
  fc.assert(
    fc.property(words, words, cuts, (text, reasoning, at) => {
      const answer = assemble([
        ...split(reasoning, at).map((reasoning_content) => ({ reasoning_content, content: null })),
        ...split(text, at).map((content) => ({ content, reasoning_content: null })),
      ]);
      expect(answer).toMatchObject({ text, reasoning, native: { fields: { reasoning_content: reasoning } } });
    }),
    { seed: 7 },
  );
});

test("a signed block of reasoning is put together, and a sealed one is left alone", () => {
  const piece = (fields: object) => ({
    reasoning_details: [{ type: "reasoning.text", index: 0, ...fields }],
  });
  const sealed = { type: "reasoning.encrypted", index: 0, data: "abc" };
  const answer = assemble([
    piece({ text: "Let me ", signature: null }),
    piece({ text: "think." }),
    piece({ signature: "signed" }),
    { reasoning_details: [sealed, sealed] },
  ]);
  expect(answer.native?.fields).toEqual({
    reasoning_details: [
      { type: "reasoning.text", index: 0, text: "Let me think.", signature: "signed" },
      sealed,
      sealed,
    ],
  });
});

test("arguments sent as an object, and a closing piece that repeats the name, make one call", () => {
  const piece = (args: object | string) => ({
    tool_calls: [{ index: 0, id: "a", function: { name: "t", arguments: args } }],
  });
  expect(assemble([piece({ path: "x" }), piece("")]).calls).toEqual([
    { id: "a", name: "t", arguments: '{"path":"x"}' },
  ]);
});
