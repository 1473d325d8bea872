import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import ts from "typescript";
import { expect, test } from "vitest";

const source = fileURLToPath(new URL("../src", import.meta.url));

/** The files of the package that a file imports, for their values or only for their types. */
function importsOf(file: string): string[] {
  const { importedFiles } = ts.preProcessFile(readFileSync(file, "utf8"));
  const own = importedFiles.filter(({ fileName }) => fileName.startsWith("."));
  return own.map(({ fileName }) => join(dirname(file), fileName.replace(/\.js$/, ".ts")));
}

test("no file of the source imports itself through others", () => {
  const cleared = new Set<string>();
  function visit(file: string, importers: string[]) {
    expect(importers, [...importers, file].join(" imports ")).not.toContain(file);
    if (cleared.has(file)) return;
    for (const imported of importsOf(file)) visit(imported, [...importers, file]);
    cleared.add(file);
  }
  for (const file of ts.sys.readDirectory(source, [".ts"])) visit(file, []);
  expect(cleared).toContain(join(source, "error.ts"));
});
