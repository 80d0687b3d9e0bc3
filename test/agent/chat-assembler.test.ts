import fc from "fast-check";
import { expect, test } from "vitest";
import { ChatAssembler, type ChatDelta } from "../../server/agent/providers/chat-assembler.ts";

function assemble(deltas: ChatDelta[]) {
  const assembler = new ChatAssembler(["read_file", "write_file"]);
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
      // Nor a second call from an echo, if id, name and arguments are all the same.
      fc.pre(id !== "same" || new Set(made.map((call) => JSON.stringify(call.args))).size === made.length);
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

const first = { index: 0, id: "a" };
const named = (name: string | undefined, args: object | string, fields: object = first) => ({
  tool_calls: [{ ...fields, function: { name, arguments: args } }],
});
const args = '{"path":"x"}';

test.each([
  ["arguments as an object", [named("read_file", { path: "x" })]],
  ["a closing piece that repeats the name", [named("read_file", args), named("read_file", "")]],
  ["a closing piece that repeats the whole call", [named("read_file", args), named("read_file", args)]],
  ["a name in pieces", [named("read", ""), named("_fi", "", { index: 0 }), named("le", args, { index: 0 })]],
  ["empty arguments before the real ones", [named("read_file", "{}"), named(undefined, args, { index: 0 })]],
  [
    "an index on later pieces only",
    [named("read_file", "", { id: "a" }), named(undefined, args, { index: 0 })],
  ],
])("a stream with %s makes one call", (_dialect, deltas) => {
  expect(assemble(deltas).calls).toEqual([{ id: "a", name: "read_file", arguments: args }]);
});
