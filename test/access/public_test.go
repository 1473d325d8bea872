package access

import (
	"log/slog"
	"testing"

	"github.com/ringkv/ringkv/internal/httpapi"
)

const publicFlags = `{"name":"flags","public":true,"grants":[{"prefix":"flags:","access":"read"}]}`

func TestARequestWithNoTokenMayOnlyGetAndListInsideAPublicPrefix(t *testing.T) {
	for _, streams := range []bool{false, true} {
		admin := newStore(t)
		admin.handler = httpapi.New(admin.Manager, httpapi.Options{Streams: streams, Log: slog.New(slog.DiscardHandler)})
		admin.journal("")
		admin.Fill("flags:a", "on", "secret", "v")
		nobody := admin.with("")
		nobody.get(401, "flags:a")
		admin.post(200, "trust.create", publicFlags)

		nobody.says(nobody.get(200, "flags:a"), "on")
		nobody.get(404, "flags:b")
		nobody.get(200, "?prefix=flags:")
		nobody.get(200, "?start=flags:a&end=flags:b")
		nobody.post(200, "get", `{"key":"flags:a"}`)
		nobody.post(200, "list", `{"prefix":"flags:a"}`)
		for _, target := range []string{"secret", "", "?prefix=flags", "?start=flags:a", "flags:a?revision=1", "flags:a?typo", "_/metrics", "_/nothing"} {
			nobody.get(401, target)
		}
		for kind, fields := range map[string]string{
			"whoami": "", "count": `{"prefix":"flags:"}`, "history": `{"key":"flags:a"}`, "get": `{"key":`,
			"batch": `{"ops":[{"op":"get","key":"flags:a"}]}`,
		} {
			nobody.post(401, kind, fields)
		}
		nobody.put(401, "flags:a", "off")
		admin.with("wrong").get(401, "flags:a")
		admin.create(`{"name":"other","access":"read","prefix":"other:"}`).get(403, "flags:a")

		admin.post(200, "trust.drop", `{"name":"flags"}`)
		nobody.get(401, "flags:a")
	}
}

func TestAServerWithNoAdminTokenRefusesPublicReadsAndJWTs(t *testing.T) {
	admin := newStore(t)
	id := newIssuer(admin)
	admin.post(200, "trust.create", publicFlags)
	admin.post(200, "trust.create", id.rule(users))
	closed := admin
	closed.handler = httpapi.New(admin.NewManager(nil), httpapi.Options{Log: slog.New(slog.DiscardHandler)})
	closed.with("").get(401, "flags:a")
	closed.with(id.sign(nil)).get(401, "user:42:a")
}
