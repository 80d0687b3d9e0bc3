import { type Parsed, named, when } from "./language.ts";

export const bash: Parsed = {
  grammar: "bash",
  family: "bash",
  files: /\.(sh|bash|zsh|ksh|bats)$|^\.(bashrc|bash_profile|zshrc|profile)$/,
  interpreter: /\b(ba|da|k|z)?sh\b/,
  // Inside a word, as in `$#`, the sign starts no comment.
  comment: /(?<!\S)#.*/,
  // A Bats test, `@test "adds" {`, reads as a function.
  simplify: (text) =>
    text.replace(
      /^@test (["'])(.+)\1 \{/gm,
      (_, _quote, name: string) => `       ${"_".repeat(name.length)}(){`,
    ),
  wrappers: ["declaration_command"],
  rules: {
    function_definition: named("function"),
    variable_assignment: when(
      // What is set for one command, or anew in each round of a loop, is no constant.
      ({ parent }) => !/^(command|do_group|c_style_for_statement)$/.test(parent?.type ?? ""),
      named("constant", "name", "value"),
    ),
  },
};
