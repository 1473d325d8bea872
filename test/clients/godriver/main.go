// Command godriver puts the Go client behind the protocol that package clients describes.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"log"
	"net/http"
	"os"
	"time"

	"github.com/ringkv/ringkv/client"
	"github.com/ringkv/ringkv/core/op"
)

func main() {
	var d driver
	requests, replies := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	for {
		var request json.RawMessage
		if err := requests.Decode(&request); errors.Is(err, io.EOF) {
			return
		} else if err != nil {
			log.Fatal(err)
		}
		data, err := d.answer(context.Background(), request)
		var reply any = object{"data": data}
		if errors.Is(err, client.ErrLockLost) {
			reply = op.Errorf("lock_lost", "%v", err)
		} else if err != nil {
			reply = op.AsError(err)
		}
		if err := replies.Encode(reply); err != nil {
			log.Fatal(err)
		}
	}
}

type object = map[string]any

type driver struct {
	kv *client.Client
	// held is the context of the work under the lock, which lasts until unlock is closed.
	held     context.Context
	unlock   chan struct{}
	released chan error
}

// own holds the fields of the requests that are not operations.
type own struct {
	Op, URL, Token, Key string
	Tokens              []string
	Attempts            int
	Max                 int64
	MaxFetch            int64 `json:"max_fetch"`
	Key64               []byte
	Revision            *int64
	Timeout             float64
	TTL, Window         op.TTL
}

func (d *driver) answer(ctx context.Context, request []byte) (any, error) {
	var r own
	var kind struct{ Op string }
	if err := json.Unmarshal(request, &kind); err != nil {
		return nil, err
	}
	switch kind.Op {
	case "batch":
		return d.batch(ctx, request)
	case "txn":
		return d.txn(ctx, request)
	case "watch":
		return d.watch(ctx, request)
	}
	if _, err := op.New(kind.Op); err == nil {
		return d.operate(ctx, request)
	}
	err := json.Unmarshal(request, &r)
	if err != nil {
		return nil, err
	}
	switch r.Op {
	case "connect":
		attempt := &http.Client{Timeout: time.Duration(r.Timeout * float64(time.Second))}
		options := client.Options{Token: r.Token, Attempts: r.Attempts, HTTPClient: attempt, MaxFetch: r.MaxFetch}
		if r.Tokens != nil {
			options.TokenSource = inTurn(r.Tokens)
		}
		d.kv, err = client.New(r.URL, options)
		return object{}, err
	case "download":
		return d.download(ctx, op.Get{Key: r.Key + string(r.Key64), Revision: r.Revision})
	case "limit":
		a, err := d.kv.Limit(ctx, r.Key, r.Max, time.Duration(r.Window))
		return object{"allowed": a.Allowed, "remaining": a.Remaining, "reset_at": a.ResetAt}, err
	case "lock":
		return d.lock(ctx, r.Key, time.Duration(r.TTL))
	case "await_lost":
		<-d.held.Done()
		return object{}, nil
	case "unlock":
		close(d.unlock)
		return object{}, <-d.released
	}
	return nil, op.Errorf(op.ErrInvalid, "the driver has no request %q", r.Op)
}

// inTurn gives each token once, and then fails.
func inTurn(tokens []string) client.TokenFunc {
	return func(context.Context) (string, error) {
		if len(tokens) == 0 {
			return "", errors.New("no token is left")
		}
		token := tokens[0]
		tokens = tokens[1:]
		return token, nil
	}
}

func (d *driver) download(ctx context.Context, o op.Get) (any, error) {
	result, body, err := d.kv.Download(ctx, o)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	value, err := io.ReadAll(body)
	result.Value = string(value)
	result.ValueOmitted = false
	return result, err
}

func (d *driver) lock(ctx context.Context, key string, ttl time.Duration) (any, error) {
	fence := make(chan int64)
	d.unlock, d.released = make(chan struct{}), make(chan error)
	go func() {
		d.released <- d.kv.WithLock(ctx, key, client.LockOptions{TTL: ttl}, func(ctx context.Context, lease client.Lease) error {
			d.held = ctx
			fence <- lease.Fence
			<-d.unlock
			return nil
		})
	}()
	select {
	case n := <-fence:
		return object{"fence": n}, nil
	case err := <-d.released:
		return nil, err
	}
}
