package document

import (
	"encoding/json"
	"errors"
	"math/big"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"
)

const noLimit = 1 << 30

// decode reads JSON with encoding/json, keeping the digits.
func decode(text string) (value any, ok bool) {
	d := json.NewDecoder(strings.NewReader(text))
	d.UseNumber()
	ok = utf8.ValidString(text) && json.Valid([]byte(text)) && d.Decode(&value) == nil
	return value, ok
}

func decodeObject(text string) (map[string]any, bool) {
	value, _ := decode(text)
	object, ok := value.(map[string]any)
	return object, ok
}

func means(t *testing.T, text string, want any) {
	t.Helper()
	if got, ok := decode(text); !ok || !reflect.DeepEqual(got, want) {
		t.Fatalf("got %q, want %#v", text, want)
	}
}

func isUnreadable(err error) bool {
	return errors.Is(err, ErrNotAnObject) || errors.Is(err, ErrTooDeep)
}

// draw returns an object with few distinct names, some spelled in two ways, and white space anywhere.
func draw(random *rand.Rand, depth int) string {
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	space := func() string { return pick("", "", " ", "\n\t") }
	var members []string
	for range random.IntN(4) {
		value := pick("null", "null", "true", "7", "-0", "1.50", "9223372036854775807", `"x,:}"`, `"\ud800"`, "[]", `[ 1 , {"a":null},"b" ]`)
		if depth > 0 && random.IntN(2) == 0 {
			value = draw(random, depth-1)
		}
		members = append(members, space()+pick(`"a"`, `"\u0061"`, `"b"`, `"c"`, `""`)+space()+":"+space()+value+space())
	}
	return "{" + strings.Join(members, ",") + space() + "}"
}

// seed adds documents, each with a second text.
func seed(f *testing.F, second func(*rand.Rand) string) {
	random := rand.New(rand.NewPCG(1, 0))
	for range 500 {
		text := " " + draw(random, 2) + "\n"
		if cut := random.IntN(len(text)); random.IntN(5) == 0 {
			text = text[:cut] + text[cut+1:]
		}
		f.Add(text, second(random))
	}
	for _, text := range []string{"", "1", "[]", "{}{}", `{"a":1,}`, `{"a":"x"}x`, "{\"a\":\"\xff\"}", "\ufeff{}"} {
		f.Add(text, second(random))
	}
}

func drawPath(random *rand.Rand) string {
	return []string{"a", "b", "a.a", "a.b", "c.b.a"}[random.IntN(5)]
}

func FuzzFind(f *testing.F) {
	seed(f, drawPath)
	f.Fuzz(func(t *testing.T, text, path string) {
		paths := []string{path, "a", "a.b", path}
		var split [][]string
		for _, path := range paths {
			split = append(split, strings.Split(path, "."))
		}
		found, err := Find(text, split)
		object, ok := decodeObject(text)
		if ok != (err == nil) {
			t.Fatalf("%q: got %v, and encoding/json says %t", text, err, ok)
		}
		for i, path := range paths {
			want, exists := any(object), true
			for name := range strings.SplitSeq(path, ".") {
				parent, _ := want.(map[string]any)
				want, exists = parent[name]
			}
			if exists != (found[i] != "") {
				t.Fatalf("%q in %q: got %q", path, text, found[i])
			} else if exists {
				means(t, found[i], want)
				if _, isArray := want.([]any); !isArray {
					want = []any{want}
				}
				means(t, "["+strings.Join(slices.Collect(Elements(found[i])), ",")+"]", want)
			}
		}
	})
}

// merged is RFC 7396 on decoded values.
func merged(target, patch any) any {
	changes, isObject := patch.(map[string]any)
	if !isObject {
		return patch
	}
	result, isObject := target.(map[string]any)
	if !isObject {
		result = map[string]any{}
	}
	for name, change := range changes {
		if result[name] = merged(result[name], change); change == nil {
			delete(result, name)
		}
	}
	return result
}

func FuzzMerge(f *testing.F) {
	seed(f, func(random *rand.Rand) string { return draw(random, 2) })
	f.Fuzz(func(t *testing.T, text, patch string) {
		got, err := Merge(text, patch, noLimit)
		object, textOK := decodeObject(text)
		changes, patchOK := decodeObject(patch)
		if !textOK || !patchOK {
			if !isUnreadable(err) {
				t.Fatalf("%q with %q: got %q, %v", text, patch, got, err)
			}
			return
		}
		means(t, got, merged(object, changes))
		if same, err := Merge(text, "{}", noLimit); same != text || err != nil {
			t.Fatalf("an empty patch made %q of %q (%v)", same, text, err)
		}
		if _, err := Merge(text, patch, len(got)-1); !errors.Is(err, ErrTooLong) {
			t.Fatalf("%q passed the limit (%v)", got, err)
		}
	})
}

// increment adds 1 at a path in a decoded object.
func increment(object map[string]any, path string) error {
	name, rest, deeper := strings.Cut(path, ".")
	if _, exists := object[name]; !exists && deeper {
		object[name] = map[string]any{}
	} else if !exists {
		object[name] = json.Number("0")
	}
	if inner, isObject := object[name].(map[string]any); isObject && deeper {
		return increment(inner, rest)
	}
	digits, _ := object[name].(json.Number)
	n, isInteger := new(big.Int).SetString(string(digits), 10)
	if !isInteger || deeper {
		return ErrNotAnInteger
	} else if !n.IsInt64() || !n.Add(n, big.NewInt(1)).IsInt64() {
		return ErrOverflow
	}
	object[name] = json.Number(n.String())
	return nil
}

func FuzzAdd(f *testing.F) {
	seed(f, drawPath)
	f.Fuzz(func(t *testing.T, text, path string) {
		path = strings.ToValidUTF8("a"+strings.TrimPrefix(path[:min(len(path), 256)], "a"), "?")
		got, err := Add(text, map[string]int64{path: 1}, false, noLimit)
		object, ok := decodeObject(text)
		if !ok {
			if !isUnreadable(err) {
				t.Fatalf("%q: got %q, %v", text, got, err)
			}
		} else if errors.Is(err, ErrLookalike) {
			if !strings.ContainsAny(path, ".[") {
				t.Fatalf("%q in %q: got %v", path, text, err)
			}
		} else if want := increment(object, path); !errors.Is(err, want) {
			t.Fatalf("%q in %q: got %v, want %v", path, text, err, want)
		} else if err == nil {
			means(t, got, object)
		}
	})
}

// A value that repeats a name multiplies a patch, and a patch of many members multiplies the value's indent.
func TestAPatchStopsAtTheLimit(t *testing.T) {
	const limit = 1 << 20
	many := `{"z":1`
	for i := range 100 {
		many += `,"` + strconv.Itoa(i) + `":1`
	}
	for text, patch := range map[string]string{
		"{" + strings.Repeat(`"a":1,`, 100) + `"a":1}`: `{"a":"` + strings.Repeat("x", limit/2) + `"}`,
		"{" + strings.Repeat(" ", limit/2) + `"a":1}`:  many + "}",
	} {
		if got, err := Merge(text, patch, limit); !errors.Is(err, ErrTooLong) || len(got) > 2*limit {
			t.Errorf("got %d bytes, %v", len(got), err)
		}
	}
}
