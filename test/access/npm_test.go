//go:build clients

package access

// These tests take their JWTs from other people's code, on Node. make test-clients runs them.

import (
	"encoding/json"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ringkv/ringkv/test/rig"
)

// node returns the command for a script in testdata. It runs where make has installed the packages that it imports.
func node(c caller, script string, arguments ...string) *exec.Cmd {
	source, err := os.ReadFile(filepath.Join("testdata", script))
	c.Must(err)
	tools := filepath.Join(rig.Root(c), ".tools")
	cmd := exec.Command(filepath.Join(tools, "node", "bin", "node"), "--input-type=module", "--eval", string(source))
	cmd.Args = append(cmd.Args, arguments...)
	cmd.Dir = filepath.Join(tools, "issuers")
	cmd.Env = rig.Env()
	return cmd
}

// storeOfToday has a clock that agrees with Node's.
func storeOfToday(t *testing.T) caller {
	t.Parallel()
	admin := newStore(t)
	admin.SetClock(time.Now())
	return admin
}

func TestNpmJoseSignsWithEachAlgorithm(t *testing.T) {
	admin := storeOfToday(t)
	const issuerName = "urn:jose"
	cmd := node(admin, "jose.mjs", issuerName)
	cmd.Stderr = os.Stderr
	printed, err := cmd.Output()
	admin.Must(err)
	var made []struct {
		Name, Token string
		JWKS        json.RawMessage
	}
	admin.Must(json.Unmarshal(printed, &made))
	if len(made) < 11 {
		t.Fatalf("jose made only %d JWTs", len(made))
	}
	for i, m := range made {
		t.Run(m.Name, func(t *testing.T) {
			admin := newStore(t)
			admin.SetClock(time.Now())
			admin.post(200, "trust.create", `{"issuer":"`+issuerName+`","jwks":`+string(m.JWKS)+","+users+"}")
			admin.with(m.Token).put(200, "user:42:a", "v")

			signed, _ := cutSignature(m.Token)
			_, signatureOfAnother := cutSignature(made[(i+1)%len(made)].Token)
			admin.with(signed+"."+signatureOfAnother).get(401, "user:42:a")
		})
	}
}

// A provider is a running oidc-provider.
type provider struct {
	*rig.Process
	caller
	url string
}

func (p provider) call(path, form string) (token string) {
	p.Helper()
	r, err := http.NewRequest("POST", p.url+path, strings.NewReader(form))
	p.Must(err)
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	r.SetBasicAuth("job", "secret")
	reply, err := http.DefaultClient.Do(r)
	p.Must(err)
	defer reply.Body.Close()
	var granted struct {
		Token string `json:"access_token"`
	}
	_ = json.NewDecoder(reply.Body).Decode(&granted) // a rotation has no body
	if reply.StatusCode != http.StatusOK {
		p.Fatalf("%s answered %s", path, reply.Status)
	}
	return granted.Token
}

func (p provider) login() caller { return p.with(p.call("/token", "grant_type=client_credentials")) }

func (p provider) rotate() { p.call("/rotate", "") }

// The provider's JWTs work across a rotation of its keys, and for a day of outage.
func TestNpmOIDCProviderRotatesItsKeysAndGoesDown(t *testing.T) {
	admin := storeOfToday(t)
	p := provider{Process: rig.Start(t, node(admin, "provider.mjs")), caller: admin}
	p.url = p.AwaitLog(t, `listening on (\S+)\n`)[1]
	admin.post(200, "trust.create", `{"name":"jobs","issuer":"`+p.url+`","claims":{"aud":"shop","sub":"job"},
		"grants":[{"prefix":"job:{client_id}:","access":"write"}]}`)
	const key = "job:job:a"
	first := p.login()
	first.put(200, key, "v")
	first.put(403, "job:other:a", "v")
	first.says(first.post(200, "whoami", ""), `"name":"jobs/job"`)

	p.rotate()
	second := p.login()
	second.get(200, key)
	first.elsewhere().get(200, key)

	p.rotate() // the first key is withdrawn
	admin.Advance(time.Hour)
	admin.Settle()
	first.get(401, key)
	third := p.login()

	p.rotate()
	unseen := p.login()
	p.Kill()
	admin.Advance(23 * time.Hour)
	admin.Settle()
	third.elsewhere().get(200, key)
	unseen.get(503, key)
	admin.Advance(time.Hour)
	third.get(503, key)
}
