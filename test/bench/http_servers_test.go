package bench

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ringkv/ringkv/client"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/test/rig"
)

// httpKey makes keys that are also valid base64, which is how etcd's gateway takes them.
const httpKey = "users%07d"

const benchAdmin = "the-admin-token-of-a-benchmark"

var (
	httpValue         = strings.Repeat("v", 100)
	benchAdminSetting = fmt.Sprintf("KV_ADMIN_TOKEN_SHA256=%x", sha256.Sum256([]byte(benchAdmin)))
)

// serveUsers starts a store with so many keys. Its token is a stored one with a prefix, as an application's is.
func serveUsers(b *testing.B, engine string, keys int) (url, token string) {
	server := rig.Serve(b, "KV_STORE="+engine, "KV_NODES=node-a,node-b,node-c", benchAdminSetting)
	admin, err := client.New(server.URL, client.Options{Token: benchAdmin})
	if err != nil {
		b.Fatal(err)
	}
	created, err := admin.CreateToken(b.Context(), op.TokenCreate{Name: "bench", Access: op.AccessWrite, Prefix: "users"})
	if err != nil {
		b.Fatal(err)
	}
	putAll(b, admin, keys)
	return server.URL, created.Token
}

func startRingkv(b *testing.B, name, engine string, keys int) contender {
	url, token := serveUsers(b, engine, keys)
	auth := "Authorization: Bearer " + token + "\r\n"
	return newContender(name, strings.TrimPrefix(url, "http://"), keys,
		wrkRequest{line: "GET /" + httpKey, header: auth, want: httpValue},
		wrkRequest{line: "PUT /" + httpKey, header: auth, body: httpValue, want: "stored"})
}

func putAll(b *testing.B, admin *client.Client, keys int) {
	inChunks(keys, op.MaxMembers, httpKey, func(names []string) {
		var batch op.Batch
		for _, name := range names {
			batch.Ops = append(batch.Ops, &op.Put{Key: name, Value: httpValue})
		}
		outcomes, err := admin.Batch(b.Context(), batch)
		if err != nil {
			b.Fatal(err)
		}
		for _, outcome := range outcomes {
			if outcome.Err != nil {
				b.Fatal(outcome.Err)
			}
		}
	})
}

func startBare(b *testing.B) contender {
	addr := rig.FreeAddrs(b, 1)[0]
	startPeer(b, addr, rig.Build(b, "test/bench/floor/bare"), "-addr", addr)
	return newContender("bare", addr, *httpKeys,
		wrkRequest{line: "GET /" + httpKey, want: httpValue},
		wrkRequest{line: "PUT /" + httpKey, body: httpValue, want: "stored"})
}

// startRedis returns the address of a Redis that saves nothing.
func startRedis(b *testing.B) string {
	addr := rig.FreeAddrs(b, 1)[0]
	_, port, _ := net.SplitHostPort(addr)
	startPeer(b, addr, installed(b, "redis-server", "redis-server"), "--bind", "127.0.0.1", "--port", port, "--save", "")
	return addr
}

// startWebdis has Debian's two threads.
func startWebdis(b *testing.B) contender {
	_, redisPort, _ := net.SplitHostPort(startRedis(b))
	addr := rig.FreeAddrs(b, 1)[0]
	_, port, _ := net.SplitHostPort(addr)
	config := filepath.Join(b.TempDir(), "webdis.json")
	if err := os.WriteFile(config, fmt.Appendf(nil, `{"redis_host":"127.0.0.1","redis_port":%s,"http_host":"127.0.0.1",
		"http_port":%s,"threads":2,"daemonize":false,"verbosity":0,"logfile":"webdis.log"}`, redisPort, port), 0o600); err != nil {
		b.Fatal(err)
	}
	url := "http://" + addr
	startPeer(b, addr, installed(b, "webdis", "webdis"), config).
		Await(b, "webdis to reach Redis", func() bool { return postText(url, "PING") == nil })
	inChunks(*httpKeys, 100, httpKey+"/"+httpValue, func(pairs []string) {
		if err := postText(url, "MSET/"+strings.Join(pairs, "/")); err != nil {
			b.Fatal(err)
		}
	})
	webdis := newContender("webdis", addr, *httpKeys,
		wrkRequest{line: "GET /GET/" + httpKey, want: httpValue},
		wrkRequest{line: "PUT /SET/" + httpKey, body: httpValue, want: "OK"})
	webdis.mayFail = 0.001 // Now and then it loses a connection, and logs a bad file descriptor.
	return webdis
}

// startEtcd is a cluster of one, with etcd's defaults.
func startEtcd(b *testing.B) contender {
	const mostInTxn = 128
	addrs := rig.FreeAddrs(b, 2)
	url, peer := "http://"+addrs[0], "http://"+addrs[1]
	value := base64.StdEncoding.EncodeToString([]byte(httpValue))
	put := `{"key":"` + httpKey + `","value":"` + value + `"}`
	startPeer(b, addrs[0], installed(b, "etcd", "etcd-server"), "--data-dir", "data",
		"--listen-client-urls", url, "--advertise-client-urls", url,
		"--listen-peer-urls", peer, "--initial-advertise-peer-urls", peer, "--initial-cluster", "default="+peer,
	).Await(b, "etcd to lead", func() bool { return postText(url+"/v3/kv/put", fmt.Sprintf(put, 0)) == nil })
	inChunks(*httpKeys, mostInTxn, `{"requestPut":`+put+`}`, func(puts []string) {
		if err := postText(url+"/v3/kv/txn", `{"success":[`+strings.Join(puts, ",")+`]}`); err != nil {
			b.Fatal(err)
		}
	})
	return newContender("etcd", addrs[0], *httpKeys,
		wrkRequest{line: "POST /v3/kv/range", body: `{"key":"` + httpKey + `"}`, want: value},
		wrkRequest{line: "POST /v3/kv/put", body: put, want: "revision"})
}

// startPeer runs a program in a folder of its own, and waits until it listens on addr.
func startPeer(b *testing.B, addr, program string, args ...string) *rig.Process {
	p := rig.Start(b, exec.Command(program, args...))
	p.Await(b, program+" to listen", func() bool { return rig.Listening(addr) })
	return p
}

// inChunks formats each number below n, and hands the results over at most size at a time.
func inChunks(n, size int, format string, use func([]string)) {
	for first := 0; first < n; first += size {
		chunk := make([]string, min(size, n-first))
		for i := range chunk {
			chunk[i] = fmt.Sprintf(format, first+i)
		}
		use(chunk)
	}
}

func postText(url, body string) error {
	resp, err := http.Post(url, "text/plain", strings.NewReader(body))
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	reply, err := io.ReadAll(resp.Body)
	if resp.StatusCode != http.StatusOK {
		return fmt.Errorf("%s answered %s: %s", url, resp.Status, reply)
	}
	return err
}
