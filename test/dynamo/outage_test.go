package dynamo

import (
	"testing"

	"github.com/ringkv/ringkv/test/site"

	"github.com/ringkv/ringkv/test/faults"
)

// A failing or hanging table gives 503 or 504, and never a 404 or a false 412.
// A function that passes its deadline is killed, and the gateway then answers 502. So a 503 or a
// 504 is also proof of a reply in time.
func TestABrokenTableIsNeverAnAnswer(t *testing.T) {
	const deadline = "AWS_LAMBDA_FUNCTION_TIMEOUT=2"
	for fault, onWrite := range map[faults.Fault]int{
		faults.Hang: 504, faults.ServerError: 504, faults.LoseRequest: 504, faults.Throttle: 503,
	} {
		t.Run(string(fault), func(t *testing.T) {
			s := site.OnOwnEmulator(t)
			version := newContainer(s).put("k", "old")
			warm, cold := newContainer(s, deadline), newContainer(s, deadline)
			warm.holds("k", "old")

			s.Proxy.Script(faults.Rule{Match: onRecords, Fault: fault, Times: faults.Always})
			if got := warm.send(503, "GET", "/k", ""); got.header.Get("Retry-After") == "" {
				t.Error("the 503 has no Retry-After")
			}
			warm.send(onWrite, "PUT", "/k", "new", "If-Match: "+version)
			warm.send(onWrite, "PUT", "/fresh", "new", "If-None-Match: *")

			// With no catalog, a container has sent no write.
			s.Proxy.Script(faults.Rule{Fault: fault, Times: faults.Always})
			cold.send(503, "PUT", "/k", "new")

			s.Proxy.Heal()
			warm.holds("k", "old")
			cold.holds("k", "old")
		})
	}
}

func TestABrokenBucketIsNeverAnAnswer(t *testing.T) {
	s, large := site.OnOwnEmulator(t), largeValue(1)[:100<<10]
	c := newContainer(s)
	c.put("k", large)
	s.Proxy.Script(faults.Rule{Match: func(c faults.Call) bool { return !c.DynamoDB() }, Fault: faults.ServerError, Times: faults.Always})
	c.send(503, "GET", "/k", "")
	c.send(503, "PUT", "/k", large+"more")
	s.Proxy.Heal()
	c.holds("k", large)
}

func TestAMissingTableIsNotAMissingKey(t *testing.T) {
	c := newContainer(site.OnOwnEmulator(t), "KV_TABLE=no-such-table")
	c.send(503, "GET", "/k", "")
	c.send(503, "PUT", "/k", "new", "If-None-Match: *")
}
