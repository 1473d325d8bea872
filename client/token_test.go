package client_test

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ringkv/ringkv/client"
	"github.com/ringkv/ringkv/core/op"
)

// A doorman is a store that accepts the tokens that were issued after a time, and their source.
type doorman struct {
	mu        sync.Mutex
	life      time.Duration
	issued    map[string]time.Time
	notBefore time.Time
	fault     error
	refusals  int
}

func (d *doorman) Token(context.Context) (string, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.fault != nil {
		return "", d.fault
	}
	claims := fmt.Appendf(nil, `{"exp":%d}`, time.Now().Add(d.life).Unix())
	token := fmt.Sprintf("e30.%s.%d", base64.RawURLEncoding.EncodeToString(claims), len(d.issued))
	d.issued[token] = time.Now()
	return token, nil
}

func (d *doorman) RoundTrip(r *http.Request) (*http.Response, error) {
	time.Sleep(time.Millisecond) // so that requests overlap
	d.mu.Lock()
	defer d.mu.Unlock()
	w := httptest.NewRecorder()
	issued := d.issued[strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")]
	if issued.Before(d.notBefore) || time.Since(issued) >= d.life {
		d.refusals++
		w.WriteHeader(http.StatusUnauthorized)
		fmt.Fprint(w, `{"error":"no","code":"unauthorized"}`)
	} else {
		fmt.Fprint(w, `{"data":{"name":"me"}}`)
	}
	return w.Result(), nil
}

func withDoorman(t *testing.T, test func(d *doorman, ask func() error)) {
	synctest.Test(t, func(t *testing.T) {
		d := &doorman{life: 5 * time.Minute, issued: map[string]time.Time{}}
		c, err := client.New("http://127.0.0.1:9", client.Options{TokenSource: d, HTTPClient: &http.Client{Transport: d}})
		if err != nil {
			t.Fatal(err)
		}
		test(d, func() error {
			_, err := c.WhoAmI(t.Context())
			return err
		})
	})
}

func TestAJWTIsRenewedBeforeItExpiresAndOutlastsItsSourcesFailure(t *testing.T) {
	withDoorman(t, func(d *doorman, ask func() error) {
		for range 60 {
			if err := ask(); err != nil {
				t.Fatal(err)
			}
			time.Sleep(10 * time.Second)
		}
		if len(d.issued) != 3 || d.refusals != 0 {
			t.Errorf("ten minutes took %d tokens, and %d refusals", len(d.issued), d.refusals)
		}
		d.fault = errors.New("the issuer is down")
		time.Sleep(150 * time.Second)
		if err := ask(); err != nil {
			t.Errorf("with a token that is due but valid: %v", err)
		}
		time.Sleep(time.Minute)
		if err := ask(); !errors.Is(err, op.ErrUnauthorized) || !errors.Is(err, d.fault) {
			t.Errorf("with one that has expired: %v", err)
		}
	})
}

func TestRefusedRequestsShareOneNewTokenAndTryOnlyOnceMore(t *testing.T) {
	withDoorman(t, func(d *doorman, ask func() error) {
		if err := ask(); err != nil {
			t.Fatal(err)
		}
		d.notBefore = time.Now()
		var requests sync.WaitGroup
		for range 10 {
			requests.Go(func() {
				if err := ask(); err != nil {
					t.Error(err)
				}
			})
		}
		requests.Wait()
		d.notBefore = time.Now().Add(time.Hour)
		if err := ask(); !errors.Is(err, op.ErrUnauthorized) || len(d.issued) != 3 || d.refusals != 12 {
			t.Errorf("got %v, after %d tokens and %d refusals", err, len(d.issued), d.refusals)
		}
	})
}
