import { homedir } from "node:os";
import * as vscode from "vscode";

/** Runs a command where its output can be read, and gives its exit code. */
export function runInTerminal(name: string, [program = "", ...args]: string[]): Promise<number | undefined> {
  const quoted = args.map((value) => ({ value, quoting: vscode.ShellQuoting.Strong }));
  // In the project's folder, a program such as npm would obey the project's settings.
  const command = new vscode.ShellExecution(program, quoted, { cwd: homedir() });
  const task = new vscode.Task({ type: "shell" }, vscode.TaskScope.Workspace, name, "Forkpoint", command);
  return new Promise<number | undefined>((resolve, reject) => {
    const listener = vscode.tasks.onDidEndTaskProcess(({ execution, exitCode }) => {
      if (execution.task.name !== task.name) return;
      listener.dispose();
      resolve(exitCode);
    });
    vscode.tasks.executeTask(task).then(undefined, reject);
  });
}
