/** Shell completion. Each shell's script only hands the words so far back to this program. */
import { Argument, type Command } from "commander";
import { openWorkspace } from "../client/library.ts";
import { hasHistory } from "../client/locate.ts";
import { invocationOf } from "./grammar.ts";

const scripts = {
  bash: `_forkpoint() {
  local word
  COMPREPLY=()
  while IFS= read -r word; do COMPREPLY+=("$(printf %q "$word")"); done < <(forkpoint complete -- "\${COMP_WORDS[@]:1:COMP_CWORD}")
}
complete -o default -F _forkpoint forkpoint`,
  zsh: `_forkpoint() {
  local -a found=(\${(f)"$(forkpoint complete -- "\${(@)words[2,CURRENT]}")"})
  compadd -a found || _files
}
compdef _forkpoint forkpoint`,
  fish: `complete -c forkpoint -a '(forkpoint complete -- (commandline -opc)[2..] "$(commandline -ct)")'`,
};

const TAKES_THREAD = /^(threads?|target|from|to|parent)$/;

export function addCompletion(program: Command): void {
  program
    .command("completion")
    .description('Print a shell\'s completion script, as for `eval "$(forkpoint completion bash)"`.')
    .addArgument(new Argument("<shell>").choices(Object.keys(scripts)))
    .action((shell: keyof typeof scripts) => void process.stdout.write(`${scripts[shell]}\n`));
  program
    .command("complete", { hidden: true })
    .argument("[words...]")
    .action(async (words: string[]) => {
      // Every shell hands over the last word as it stands on the line, with its backslashes.
      const typed = (words.at(-1) ?? "").replace(/\\(.?)/g, "$1");
      const found = (await candidates(program, words.slice(0, -1), typed)).filter(
        (word) => word.startsWith(typed) && !/\p{Cc}/u.test(word),
      );
      process.stdout.write(found.map((word) => `${word}\n`).join(""));
    });
}

async function candidates(program: Command, words: string[], typed: string): Promise<string[]> {
  let [command, position] = [program, 0];
  const optionOf = (word: string | undefined): Command["options"][number] | undefined =>
    [...command.options, ...program.options].find(
      ({ long, short, required }) => required && word !== undefined && [long, short].includes(word),
    );
  for (const [at, word] of words.entries()) {
    const verb = command.commands.find((each) => each.name() === word);
    if (verb) command = verb;
    else if (!word.startsWith("-") && !optionOf(words[at - 1])) position++;
  }
  if (typed.startsWith("-")) return command.options.flatMap(({ long }) => long ?? []);
  const last = command.registeredArguments.at(-1);
  const wanted =
    optionOf(words.at(-1)) ?? command.registeredArguments[position] ?? (last?.variadic ? last : undefined);
  if (!wanted) return command.commands.map((each) => each.name()).filter((name) => name !== "complete");
  const folder = words.find((_, at) => words[at - 1] === "-C") ?? invocationOf(program).folder;
  if (wanted.argChoices || !TAKES_THREAD.test(wanted.name()) || !hasHistory(folder, process.env))
    return wanted.argChoices ?? [];
  const workspace = await openWorkspace(folder);
  const threads = await workspace.threads({ all: true });
  await workspace.close();
  return threads.ok ? threads.value.map(({ name }) => name) : [];
}
