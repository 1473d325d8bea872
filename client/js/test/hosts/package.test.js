import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { pathOf, run } from "./run.js";

const { TARBALL, NODE_18 } = process.env;
const tool = (name) => pathOf(`node_modules/.bin/${name}`);

test("publint finds no fault", async () => {
  expect(await run(tool("publint"), ["run", "--strict", TARBALL])).toContain("All good");
});

test("every entry has the right types, however it is loaded", async () => {
  expect(await run(tool("attw"), ["--no-definitely-typed", TARBALL])).toContain("No problems found");
});

test("the adapters have the types that Keyv 6 and better-auth take", async () => {
  const flags = ["--noEmit", "--strict", "--skipLibCheck", "--module", "nodenext", "--types", "node"];
  expect(await run(pathOf("../../node_modules/.bin/tsc"), [...flags, pathOf("types.mts")])).toBe("");
});

test("it installs beside any version of its hosts", async () => {
  const project = mkdtempSync(join(tmpdir(), "ringkv-"));
  onTestFinished(() => rmSync(project, { recursive: true }));
  const versions = { keyv: "6.2.0", unstorage: "2.0.0-alpha.1", "express-session": "2.0.0", "better-auth": "99.0.0" };
  const dependencies = { ringkv: `file:${TARBALL}` };
  for (const [name, version] of Object.entries(versions)) {
    mkdirSync(join(project, name));
    writeFileSync(join(project, name, "package.json"), JSON.stringify({ name, version }));
    dependencies[name] = `file:./${name}`;
  }
  writeFileSync(join(project, "package.json"), JSON.stringify({ dependencies }));
  await run("npm", ["install", "--offline", "--strict-peer-deps", "--ignore-scripts", "--no-audit"], { cwd: project });
  expect(JSON.parse(readFileSync(join(project, "node_modules/ringkv/package.json"))).name).toBe("ringkv");
});

test("Jest 29 runs it with no configuration", async () => {
  const report = await run(tool("jest"), ["--json", "--no-cache", "--no-watchman"], { cwd: pathOf("commonjs") });
  expect(JSON.parse(report)).toMatchObject({ success: true, numPassedTests: 2 });
});

test.each([NODE_18, process.execPath])("%s can require it and import it at once", async (node) => {
  expect(await run(node, [pathOf("commonjs/both-forms.cjs")])).toBe("true true true\n");
});
