//go:build ui

package ui

import (
	"testing"
	"time"

	engine "github.com/ringkv/ringkv/store"
	"github.com/ringkv/ringkv/store/dynamo"
	"github.com/ringkv/ringkv/test/rig"
)

// A frontTest starts signed in, with the keys "k" and "other", and with a stand-in for one path.
type frontTest func(s *store, in *standIn, b *tab)

// onBothFronts runs a test against serve, and against the Lambda behind a stage.
func onBothFronts(t *testing.T, path string, test frontTest) {
	onServeAnd(t, func(t *testing.T) *store { return lambda(t, "KV_STORE=memory") }, path, test)
}

// onBothFrontsWithTable is for indexes, journals and tokens, which a Lambda on memory refuses.
func onBothFrontsWithTable(t *testing.T, path string, test frontTest) {
	onServeAnd(t, lambdaWithTable, path, test)
}

func onServeAnd(t *testing.T, startLambda func(*testing.T) *store, path string, test frontTest) {
	startServe := func(t *testing.T) *store { return serve(t, guarded) }
	for name, start := range map[string]func(*testing.T) *store{"serve": startServe, "Lambda": startLambda} {
		t.Run(name, func(t *testing.T) {
			s := start(t)
			s.putKeys("k", "other")
			in := s.standIn(path)
			b := openConsole(t, in.URL)
			b.signIn(adminToken)
			test(s, in, b)
		})
	}
}

func lambda(t *testing.T, settings ...string) *store {
	t.Helper()
	gateway := rig.Gateway{Shape: rig.RESTAPI, Stage: "Prod"}
	return storeAt(t, gateway.Start(t, rig.StartLambda(t, append(settings, guarded)...)), adminToken)
}

// lambdaWithTable starts a Lambda whose steps take no time, which is safe for one container.
// It takes them when the test calls maintain.
func lambdaWithTable(t *testing.T) *store {
	t.Helper()
	emulator := rig.StartEmulator(t)
	return lambdaOn(t, emulator, emulator.NewTable(t))
}

func lambdaOn(t *testing.T, emulator *rig.Emulator, table rig.Table) *store {
	t.Helper()
	const catalog = `{"format":1,"nodes":["default"],"lease_ms":10000,"step_ms":0}`
	if err := dynamo.New(table.Options(emulator.URL)).Commit(t.Context(), engine.Commit{
		Now: func() int64 { return time.Now().UnixMilli() },
		Writes: []engine.Write{{
			Address: engine.Address{Shard: engine.Shard{Space: "system"}, Key: "catalog"},
			Action:  engine.Put, Entry: &engine.Entry{Value: catalog, Size: len(catalog), Version: "seed"},
		}},
	}); err != nil {
		t.Fatal(err)
	}
	return lambda(t, table.Settings(emulator.URL)...)
}

// maintain has the store finish its pending work.
func (s *store) maintain() {
	s.t.Helper()
	s.Await(s.t, "maintenance", func() bool {
		progress, err := s.client.Maintain(s.t.Context())
		s.must(nil, err)
		return progress.Done
	})
}
