#!/usr/bin/env node
// The command ringkv: runs the program, passes signals on to it, and ends as it does.
import { spawn } from "node:child_process";
import { isatty } from "node:tty";
import { programPath } from "./program.js";

const signals = ["SIGINT", "SIGQUIT", "SIGTERM", "SIGHUP"] as const;

function fail(error: unknown): never {
  console.error("ringkv:", error instanceof Error ? error.message : error);
  process.exit(1);
}

/** A terminal sends its keys' signals to the program too, and a second one would cut its clean-up short. */
function cameFromTerminal(signal: NodeJS.Signals): boolean {
  return (signal === "SIGINT" || signal === "SIGQUIT") && [0, 1, 2].some(isatty);
}

/** npx runs a command through sh, and Debian's dies of a signal without passing it on. So its end stands for one. */
function whenNpxEnds(act: () => void): void {
  if (process.env.npm_lifecycle_event !== "npx") return;
  const parent = process.ppid;
  setInterval(() => {
    if (process.ppid !== parent) act();
  }, 200).unref();
}

function run(): void {
  let signalled = false;
  // The listeners come before the program, so that no signal can end this process and leave that one.
  for (const signal of signals) {
    process.on(signal, () => {
      signalled = true;
      if (!cameFromTerminal(signal)) program.kill(signal);
    });
  }
  whenNpxEnds(() => {
    if (!signalled) program.kill("SIGTERM");
    signalled = true;
  });
  const program = spawn(programPath(), process.argv.slice(2), { stdio: "inherit" });
  program.on("error", fail);
  program.on("exit", (code, signal) => {
    process.exitCode = code ?? 1;
    if (signal) {
      process.removeAllListeners(signal);
      process.kill(process.pid, signal);
    }
  });
}

try {
  run();
} catch (error) {
  fail(error);
}
