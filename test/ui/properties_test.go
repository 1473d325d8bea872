//go:build ui

package ui

import "testing"

// Each property is the body of a function that is given the console's modules and a seeded source
// of choices, and returns a case that breaks it, if it finds one.
func TestPropertiesOfTheTextFunctions(t *testing.T) {
	b := openConsole(t, serve(t).URL)
	for name, property := range map[string]string{
		"no two keys have one spelling, and each survives a box and an address": `
			const key = some(["a", " ", "\\", "x", "ff", "\xff", "u{a0}", "%", "41", "&", ...["\u00a0", "␣", "é"].map(fromText)], 5).join("");
			if ((seen.get(spell(key)) ?? key) !== key || readSpelling(spell(key)) !== key || fromPercents(toPercents(key)) !== key) return key;
			seen.set(spell(key), key);`,
		"a diff holds both texts": `
			const texts = [0, 1].map(() => ["x", ...some(["a", "b", "", "+c"], 3)].reverse().join("\n"));
			const lines = [...comparison({ value: texts[0] }, { value: texts[1] }, ["", ""]).querySelectorAll(".diff > *")].map((line) => line.textContent);
			const side = (other) => lines.filter((line) => line[0] !== other).map((line) => line.slice(2)).join("\n");
			if (texts[0] !== texts[1] && (side("+") !== texts[0] || side("-") !== texts[1])) return texts;`,
		"a member and a meta come out as they went in": `
			const value = (depth) => pick([() => "12345678901234567890", () => "-1.50e+3", () => "null", () => JSON.stringify(some(['"', "\\", "}", ',"f":', '"meta":{'], 4).join("")),
				...(depth ? [() => '[ {"f":' + value(depth - 1) + "}]", () => '{"meta":' + value(depth - 1) + ', "f" : ' + value(depth - 1) + "}"] : [])])();
			const wanted = value(2), object = '{"a":' + value(2) + ', "f": ' + wanted + ',"z":' + value(2) + "}";
			if (valueAtPath('{"o":' + object + "}", "o.f") !== wanted) return object;
			if (parseReply('{"value":' + JSON.stringify(object) + ',"meta":' + object + "}").meta !== object) return object;`,
	} {
		broken := eval[string](b, `(async () => {
			const { spell, readSpelling, fromText, toPercents, fromPercents, comparison, valueAtPath, parseReply } =
				Object.assign({}, ...await Promise.all(["./bytes.js", "./diff.js", "./json.js", "./spelling.js"].map((name) => import(name))));
			let seed = 1;
			const below = (n) => (seed = seed * 48271 % 2147483647) % n, pick = (list) => list[below(list.length)];
			const some = (list, most) => Array.from({ length: below(most + 1) }, () => pick(list));
			const seen = new Map(), check = () => {`+property+`};
			for (let i = 0, broken; i < 1500; i++) if ((broken = check()) !== undefined) return JSON.stringify(broken);
			return "";
		})()`)
		if broken != "" {
			t.Errorf("%s: not so for %s", name, broken)
		}
	}
}
