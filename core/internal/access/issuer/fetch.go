package issuer

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/base/loopback"
	"github.com/ringkv/ringkv/internal/base/wire"
)

// fetchTimeout bounds Fetch, with both of its requests.
const fetchTimeout = 3 * time.Second

var errTooSlow = fmt.Errorf("the issuer did not answer within %.0f s", fetchTimeout.Seconds())

// Fetch returns the keys that an issuer's discovery document leads to.
func Fetch(ctx context.Context, issuer string) (KeySet, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, fetchTimeout, errTooSlow)
	defer cancel()
	address, err := discover(ctx, issuer)
	if err != nil {
		return KeySet{}, err
	}
	text, err := get(ctx, address)
	if err != nil {
		return KeySet{}, err
	}
	keys, err := ParseKeys(text)
	if err != nil {
		return KeySet{}, fmt.Errorf("%.200s %w", address, err)
	}
	return keys, nil
}

// discover returns the address of an issuer's keys.
func discover(ctx context.Context, issuer string) (string, error) {
	address := strings.TrimSuffix(issuer, "/") + "/.well-known/openid-configuration"
	text, err := get(ctx, address)
	if err != nil {
		return "", err
	}
	var document struct {
		Issuer string `json:"issuer"`
		Keys   string `json:"jwks_uri"`
	}
	switch {
	case json.Unmarshal(text, &document) != nil || document.Keys == "":
		return "", fmt.Errorf(`%s is no discovery document with a "jwks_uri"`, address)
	case document.Issuer != issuer:
		return "", fmt.Errorf("%s is for the issuer %.200q; give exactly that", address, document.Issuer)
	case loopback.IsLocalURL(document.Keys) && !loopback.IsLocalURL(issuer):
		// A remote issuer must not make this machine call its own ports, such as Lambda's runtime API.
		return "", fmt.Errorf("%s names keys on loopback", address)
	}
	return document.Keys, nil
}

func get(ctx context.Context, address string) ([]byte, error) {
	if !loopback.IsSecure(address) {
		return nil, fmt.Errorf("%.200q is neither https nor on loopback", address)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	request.Close = true // the next fetch is an hour away
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	reply, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer reply.Body.Close()
	if reply.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%.200s answered %d; it must answer 200, with no redirect", address, reply.StatusCode)
	}
	text, err := io.ReadAll(io.LimitReader(reply.Body, op.MaxKeySet+1))
	if len(text) > op.MaxKeySet {
		return nil, fmt.Errorf("%.200s is larger than %s", address, wire.Bytes(op.MaxKeySet))
	}
	return text, err
}
