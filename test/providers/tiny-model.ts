/** A one-layer Llama in GGUF that any llama.cpp loads. It reads a byte as a token, and answers with one letter. */

const [WIDTH, HIDDEN, ALIGNMENT] = [64, 128, 32];
const byteTokens = Array.from(
  { length: 256 },
  (_, byte) => `<0x${byte.toString(16).toUpperCase().padStart(2, "0")}>`,
);
const tokens = ["<unk>", "<s>", "</s>", ...byteTokens, "\u2581"];

const u32 = (...values: number[]) => Buffer.from(Uint32Array.from(values).buffer);
const u64 = (...values: number[]) => Buffer.from(BigUint64Array.from(values, BigInt).buffer);
const f32 = (values: number[]) => Buffer.from(Float32Array.from(values).buffer);
const text = (value: string) => [u64(Buffer.byteLength(value)), Buffer.from(value)];
const [integer, string] = [(value: number) => [u32(4, value)], (value: string) => [u32(8), text(value)]];
const list = (type: number, items) => [u32(9, type), u64(tokens.length), items];

export function tinyModel() {
  const metadata = Object.entries({
    "general.architecture": string("llama"),
    "llama.context_length": integer(32_768),
    "llama.embedding_length": integer(WIDTH),
    "llama.block_count": integer(1),
    "llama.feed_forward_length": integer(HIDDEN),
    "llama.attention.head_count": integer(2),
    "llama.attention.head_count_kv": integer(2),
    "llama.attention.layer_norm_rms_epsilon": [u32(6), f32([1e-5])],
    "llama.rope.dimension_count": integer(WIDTH / 2),
    "tokenizer.ggml.model": string("llama"),
    "tokenizer.ggml.tokens": list(8, tokens.map(text)),
    "tokenizer.ggml.scores": list(6, f32(tokens.map(() => 0))),
    "tokenizer.ggml.token_type": list(5, u32(2, 3, 3, ...byteTokens.map(() => 6), 1)),
  });
  const isLetter = (token: number) => /[a-z]/.test(String.fromCharCode(token - 3));
  // The layer adds nothing. A letter sets the first channel, which ends the answer, and all else the second, which picks a letter.
  const tensors: [string, number[], (row: number, column: number) => number][] = [
    ["token_embd", [WIDTH, tokens.length], (token, channel) => Number(channel === (isLetter(token) ? 0 : 1))],
    [
      "output",
      [WIDTH, tokens.length],
      (token, channel) => 4 * Number([tokens[token] === "</s>", isLetter(token)][channel] ?? 0),
    ],
    ...["output", "blk.0.attn", "blk.0.ffn"].map((name) => [`${name}_norm`, [WIDTH], () => 1]),
    ...["q", "k", "v", "output"].map((name) => [`blk.0.attn_${name}`, [WIDTH, WIDTH], () => 0]),
    ...["gate", "up"].map((name) => [`blk.0.ffn_${name}`, [WIDTH, HIDDEN], () => 0]),
    ["blk.0.ffn_down", [HIDDEN, WIDTH], () => 0],
  ];
  const parts = [
    Buffer.from("GGUF"),
    u32(3),
    u64(tensors.length, metadata.length),
    metadata.map(([key, value]) => [text(key), value]),
  ];
  let weights = Buffer.alloc(0);
  for (const [name, shape, valueAt] of tensors) {
    const [width, rows = 1] = shape;
    parts.push([text(`${name}.weight`), u32(shape.length), u64(...shape), u32(0), u64(weights.length)]);
    weights = Buffer.concat([
      weights,
      f32(Array.from({ length: width * rows }, (_, at) => valueAt(Math.floor(at / width), at % width))),
    ]);
  }
  const head = Buffer.concat(parts.flat(Infinity));
  return Buffer.concat([head, Buffer.alloc(-head.length & (ALIGNMENT - 1)), weights]);
}
