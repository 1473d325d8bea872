package access

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/ringkv/ringkv/core/internal/access/issuer"
	"github.com/ringkv/ringkv/core/internal/routed"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/base/wire"
)

// maxTrustBytes bounds all rules together. With the most keys that their issuers can have, they still fit one value.
const maxTrustBytes = 1 << 20

// CreateRule stores a trust rule, with its issuer's keys. The same rule again changes nothing.
func (a *Authority) CreateRule(ctx context.Context, o *op.TrustCreate) (*op.TrustRule, error) {
	rule, err := newRule(o)
	if err != nil {
		return nil, err
	}
	if repeated, err := a.admits(ctx, rule); repeated || err != nil {
		return &rule.Rule, err
	}
	err = a.addRule(ctx, rule)
	if errors.Is(err, op.ErrExists) { // a repeat of this request may have overtaken it
		if repeated, _ := a.admits(ctx, rule); repeated {
			err = nil
		}
	}
	return &rule.Rule, err
}

// admits is storedTrust.admits on the rules as they are now.
func (a *Authority) admits(ctx context.Context, rule storedRule) (repeated bool, err error) {
	existing, err := a.readRules(ctx, a.newLookup(nil))
	if err != nil {
		return false, err
	}
	return existing.admits(rule)
}

// addRule does all that can refuse a rule before the store's format rises.
func (a *Authority) addRule(ctx context.Context, rule storedRule) (err error) {
	var fetched issuer.KeySet
	if rule.fetchesKeys() {
		if fetched, err = issuer.Fetch(ctx, rule.Rule.Issuer); err != nil {
			return op.Errorf(op.ErrInvalid, "cannot fetch the issuer's keys: %v", err)
		}
	}
	if err := a.prepareFormat3Name(ctx, rule.Rule.Name); err != nil {
		return err
	}

	defer a.accepted.forgetAll() // the new rule may decide on a JWT that another has let in
	return a.editTrust(ctx, func(d *routed.Draft, stored *storedTrust) (bool, error) {
		if repeated, err := stored.admits(rule); repeated || err != nil {
			return false, err
		}
		name, err := freeName(ctx, d, rule.Rule.Name)
		if err != nil {
			return false, err
		}
		name.Write(storedName{RuleID: rule.ID}.entry(d))
		stored.Rules = append(stored.Rules, rule)
		if rule.fetchesKeys() {
			stored.setKeys(rule.Rule.Issuer, fetched, d.Now)
		}
		return true, nil
	})
}

func newRule(o *op.TrustCreate) (storedRule, error) {
	rule := storedRule{ID: make([]byte, len(Hash{})), Rule: op.TrustRule(*o)}
	_, _ = rand.Read(rule.ID) // it never fails
	rule.Rule.DefaultTTL = max(o.DefaultTTL, 0)
	if len(o.JWKS) == 0 {
		return rule, nil
	}
	keys, err := issuer.ParseKeys(o.JWKS)
	if err != nil {
		return rule, op.Errorf(op.ErrInvalid, `"jwks" %v`, err)
	}
	rule.Keys = &keys
	return rule, nil
}

// admits refuses a rule for which there is no place. repeated is set if the same rule is there already.
func (s *storedTrust) admits(rule storedRule) (repeated bool, err error) {
	if i := s.placeOf(rule.Rule.Name); i >= 0 {
		if bytes.Equal(jsonOf(s.Rules[i].Rule), jsonOf(rule.Rule)) {
			return true, nil
		}
		return false, op.Errorf(op.ErrExists, "another trust rule is named %q; drop it or choose another name", rule.Rule.Name)
	}
	switch {
	case len(s.Rules) >= op.MaxRules:
		return false, op.Errorf(op.ErrTooLarge, "the store has the limit of %d trust rules", op.MaxRules)
	case len(jsonOf(s.Rules))+len(jsonOf(rule)) > maxTrustBytes:
		return false, op.Errorf(op.ErrTooLarge, "the trust rules, with their keys, would pass the limit of %s", wire.Bytes(maxTrustBytes))
	}
	return false, nil
}

func jsonOf(rules any) []byte {
	text, _ := json.Marshal(rules) // rules always marshal
	return text
}

func (s *storedTrust) placeOf(name string) int {
	return slices.IndexFunc(s.Rules, func(r storedRule) bool { return r.Rule.Name == name })
}

func (s *storedTrust) setKeys(name string, keys issuer.KeySet, now int64) {
	known := s.Issuers[name]
	known.Keys = keys
	known.Fetched = now
	known.Pending = false
	s.Issuers[name] = known
}

// ListRules returns the rules in order of name.
func (a *Authority) ListRules(ctx context.Context) (*op.TrustRules, error) {
	rules, err := a.readRules(ctx, a.newLookup(nil))
	if err != nil {
		return nil, err
	}
	list := &op.TrustRules{Rules: []op.TrustRule{}}
	for _, r := range rules.Rules {
		list.Rules = append(list.Rules, r.Rule)
	}
	slices.SortFunc(list.Rules, func(a, b op.TrustRule) int { return strings.Compare(a.Name, b.Name) })
	return list, nil
}

// DropRule ends a rule, and so all tokens that were minted under it.
func (a *Authority) DropRule(ctx context.Context, name string) (dropped *op.TrustRule, err error) {
	defer a.accepted.forgetAll()
	err = a.editTrust(ctx, func(d *routed.Draft, stored *storedTrust) (bool, error) {
		i := stored.placeOf(name)
		if i < 0 {
			return false, op.Errorf(op.ErrNotFound, "there is no trust rule named %q", name)
		}
		dropped = new(stored.Rules[i].Rule)
		stored.Rules = slices.Delete(stored.Rules, i, i+1)
		maps.DeleteFunc(stored.Issuers, func(name string, _ storedIssuer) bool { return !stored.needsKeysOf(name) })
		d.Cell(nameItem(name)).Write(nil)
		d.Frees = true // a full store must not keep a door open
		return true, nil
	})
	return dropped, err
}

func (s *storedTrust) needsKeysOf(issuer string) bool {
	return slices.ContainsFunc(s.Rules, func(r storedRule) bool { return r.fetchesKeys() && r.Rule.Issuer == issuer })
}
