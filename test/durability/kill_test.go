package durability_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"sync"
	"testing"

	"github.com/ringkv/ringkv/test/rig"
	"github.com/ringkv/ringkv/test/site"
)

func TestKillsUnderLoadLoseNoAcknowledgedWrite(t *testing.T) {
	const writers, keysEach, mostWrites = 8, 60, 20_000
	settings, l := onDisk(t.TempDir()), newLedger()
	for kill := range site.Size(20, 2) {
		s := rig.Serve(t, settings...)
		l.audit(t, s)
		enough := l.count() + 200 + 10*kill
		var wg sync.WaitGroup
		for w := range writers {
			wg.Go(func() {
				random := rand.New(rand.NewPCG(uint64(kill), uint64(w)))
				for n := range mostWrites {
					key, value := fmt.Sprint(w, "-", random.IntN(keysEach)), absent
					if random.IntN(5) > 0 {
						value = noise(fmt.Sprint(kill, w, n), 16<<random.IntN(13))
					}
					if status := l.write(s, key, value); status != http.StatusOK {
						if status != 0 {
							t.Errorf("a write to %s got %d", key, status)
						}
						return
					}
				}
			})
		}
		s.Await(t, "acknowledged writes", func() bool { return l.count() >= enough })
		s.Kill()
		wg.Wait()
	}
	l.audit(t, rig.Serve(t, settings...))
	t.Logf("%d writes were acknowledged", l.count())
}
