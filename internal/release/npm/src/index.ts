import { spawn } from "node:child_process";
import type { Socket } from "node:net";
import { createInterface } from "node:readline";
import { programPath } from "./program.js";

/** A running throwaway server. */
export interface Server {
  url: string;
  /** The admin token. */
  token: string;
  /** Stops the server and removes its data. It may be called again. */
  stop: () => Promise<void>;
}

/**
 * Starts an empty store on a free loopback port, with a random token and a temporary folder.
 * It does not keep this process alive, and it ends with this process, even after SIGKILL.
 */
export async function startServer(): Promise<Server> {
  // The server lives for as long as its stdin is open and silent.
  const program = spawn(programPath(), ["throwaway"], { stdio: ["pipe", "pipe", "inherit"], windowsHide: true });
  const ended = new Promise<void>((resolve) => program.once("exit", () => resolve()));
  program.stdin.on("error", () => {}); // A write fails only if the server has ended already.

  const greeting = await new Promise<string>((resolve, reject) => {
    createInterface({ input: program.stdout }).once("line", resolve);
    program.once("error", reject);
    program.once("close", (code, signal) => {
      reject(new Error(`ringkv ended with ${code ?? signal} before it was ready; its reason is on stderr`));
    });
  });
  const { url, token } = JSON.parse(greeting) as Omit<Server, "stop">;
  program.stdout.destroy();
  (program.stdin as Socket).unref();
  program.unref();

  async function stop(): Promise<void> {
    program.ref();
    program.stdin.end("\n");
    await ended;
  }
  return { url, token, stop };
}
