package access

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/ringkv/ringkv/core/internal/access/issuer"
	"github.com/ringkv/ringkv/core/op"
)

// A jwt is a credential that an issuer has signed, and that a trust rule may let in.
//
// Its claims choose the rule, and that rule's keys must then verify it. Until some rule's keys have,
// a refusal says nothing of the rules. After that it names the check that failed.
type jwt struct {
	text string
	sum  Hash
}

func (t *jwt) hash() Hash { return t.sum }

func untrustedJWT() error {
	return op.Errorf(op.ErrUnauthorized, "the token is not valid: no trusted issuer has signed this JWT")
}

func refuseJWT(cause error) error {
	return op.Errorf(op.ErrUnauthorized, "the JWT is refused: %v", cause)
}

func (t *jwt) check(ctx context.Context, l *lookup) (verdict, error) {
	parsed, err := issuer.Parse(t.text)
	if err != nil {
		return verdict{}, op.Errorf(op.ErrUnauthorized, "%v", err)
	}
	rules, err := l.currentRules(ctx, l)
	if err != nil {
		return verdict{}, err
	}
	candidates := rules.forIssuer(parsed.Claim("iss"))
	i := slices.IndexFunc(candidates, func(r storedRule) bool { return unmetClaims(r, parsed) == nil })
	if i < 0 {
		return verdict{}, explainMismatch(rules, candidates, parsed)
	}
	rule := candidates[i]
	if err := l.verify(ctx, rules, rule, parsed); err != nil {
		return verdict{}, err
	}

	found := verdict{asked: rules.asked}
	if found.expires, err = parsed.Expiry(l.Store.Now()); err != nil {
		return verdict{}, refuseJWT(err)
	}
	if found.principal, err = t.principal(rule, parsed); err != nil {
		return verdict{}, refuseJWT(err)
	}
	return found, nil
}

// unmetClaims returns the names of a rule's claims that the JWT does not match.
func unmetClaims(r storedRule, t *issuer.JWT) (unmet []string) {
	for _, name := range slices.Sorted(maps.Keys(r.Rule.Claims)) {
		if !t.Matches(name, r.Rule.Claims[name]) {
			unmet = append(unmet, name)
		}
	}
	return unmet
}

// explainMismatch refuses a JWT that matches none of its issuer's rules. It tells of the nearest.
func explainMismatch(rules *ruleSet, candidates []storedRule, t *issuer.JWT) error {
	var fewest []string
	for _, r := range candidates {
		unmet := unmetClaims(r, t)
		if (fewest == nil || len(unmet) < len(fewest)) && rules.keysOf(r).Verify(t) == nil {
			fewest = unmet
		}
	}
	if fewest == nil {
		return untrustedJWT()
	}
	return refuseJWT(fmt.Errorf("no trust rule matches it; the nearest differs in the claims %q", fewest))
}

func (s *ruleSet) keysOf(r storedRule) issuer.KeySet {
	if r.Keys != nil {
		return *r.Keys
	}
	return s.Issuers[r.Rule.Issuer].Keys
}

// verify checks the signature under a rule's own keys. It renews them if they are too old, or lack the JWT's.
func (a *Authority) verify(ctx context.Context, rules *ruleSet, r storedRule, t *issuer.JWT) error {
	failure := rules.keysOf(r).Verify(t)
	if r.fetchesKeys() && (errors.Is(failure, issuer.ErrUnknownKey) || a.tooOld(rules.Issuers[r.Rule.Issuer])) {
		renewed, err := a.renewOnDemand(ctx, r.Rule.Issuer)
		if err != nil {
			return err
		}
		failure = renewed.Verify(t)
	}
	if failure != nil {
		return untrustedJWT()
	}
	return nil
}

// principal fills the rule's patterns from the claims of a JWT that has been verified.
func (t *jwt) principal(r storedRule, parsed *issuer.JWT) (*Principal, error) {
	subject := parsed.Claim("sub")
	if err := op.ValidateSubject(subject); err != nil {
		return nil, fmt.Errorf(`its "sub" does not fit: %w`, err)
	}
	p := &Principal{
		Identity:   identityOf(r.Rule.Name, subject),
		DefaultTTL: r.Rule.DefaultTTL,
		rate:       r.Rule.Rate,
		mint:       r.Rule.Mint,
		origin:     origin{name: r.Rule.Name},
		credential: t,
	}
	copy(p.origin.proof[:], r.ID)
	for _, g := range r.Rule.Grants.All() {
		prefix, err := prefixOf(g).Fill(parsed.Claim)
		if err != nil {
			return nil, fmt.Errorf("its claim %w", err)
		}
		if len(prefix) > op.MaxKey {
			return nil, fmt.Errorf("its claims make a prefix longer than a key, which has up to %d bytes", op.MaxKey)
		}
		g.Prefix = prefix
		p.grants = append(p.grants, g)
	}
	return p, nil
}
