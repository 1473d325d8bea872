package access

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"time"

	"github.com/ringkv/ringkv/core/internal/access/issuer"
	"github.com/ringkv/ringkv/core/internal/catalog"
	"github.com/ringkv/ringkv/core/internal/routed"
	"github.com/ringkv/ringkv/core/op"
)

// An issuer's keys are renewed by maintenance, and on demand by a JWT whose key is unknown. Either first
// notes its attempt in the trust entry, by a conditional write. So all processes together keep to these times.
const (
	// renewAfter is the age at which maintenance fetches keys again, and retryAfter its pause after a failure.
	renewAfter = time.Hour
	retryAfter = 5 * time.Minute
	// demandInterval is the least time between two fetches that JWTs cause.
	demandInterval = time.Minute
	// keysLife is how long the last keys work while their issuer is down.
	keysLife = 24 * time.Hour
)

// since returns the time from a stored one until now.
func (a *Authority) since(then int64) time.Duration {
	return time.Duration(a.Store.Now()-then).Abs() * time.Millisecond
}

func (a *Authority) tooOld(known storedIssuer) bool { return a.since(known.Fetched) > keysLife }

// renewOnDemand returns an issuer's newest keys, or an error if there may be newer ones that it cannot get.
func (a *Authority) renewOnDemand(ctx context.Context, name string) (issuer.KeySet, error) {
	a.trust.renewing.Lock() // those who wait here find the keys renewed
	defer a.trust.renewing.Unlock()
	ctx, cancel := a.Store.Bounded(context.WithoutCancel(ctx)) // a caller who hangs up must not waste the minute's fetch
	defer cancel()

	mayDemand := func(known storedIssuer) bool { return a.since(known.Demanded) >= demandInterval }
	rules, err := a.currentRules(ctx, a.newLookup(nil))
	if err == nil && mayDemand(rules.Issuers[name]) {
		err = a.renew(ctx, name, mayDemand, func(known *storedIssuer, now int64) {
			known.Demanded = now
			known.Pending = true
		})
		if err == nil {
			rules, err = a.readRules(ctx, a.newLookup(nil))
		}
	}
	if err != nil {
		return issuer.KeySet{}, err
	}
	known, trusted := rules.Issuers[name]
	if trusted && (known.Pending || a.tooOld(known)) {
		return issuer.KeySet{}, op.Errorf(op.ErrUnavailable, "the JWT cannot be judged, because its issuer's keys cannot be fetched; try again")
	}
	return known.Keys, nil
}

// RenewKeys is maintenance's part. It fetches the keys of one issuer that is due, and reports whether there was one.
func (a *Authority) RenewKeys(ctx context.Context) (renewed bool, err error) {
	layout, err := a.Store.Layout(ctx)
	if err != nil || layout.Format < catalog.Format3 {
		return false, err
	}
	rules, err := a.currentRules(ctx, a.newLookup(nil))
	if err != nil {
		return false, err
	}
	isDue := func(known storedIssuer) bool {
		return a.since(known.Fetched) >= renewAfter && a.since(known.Tried) >= retryAfter
	}
	for _, name := range slices.Sorted(maps.Keys(rules.Issuers)) {
		if isDue(rules.Issuers[name]) {
			return true, a.renew(ctx, name, isDue, func(known *storedIssuer, now int64) { known.Tried = now })
		}
	}
	return false, nil
}

// renew fetches an issuer's keys if the stored entry still says that this is due, and note has
// marked the attempt there. A failure of the issuer is logged, and is no error: the last keys go on working.
func (a *Authority) renew(ctx context.Context, name string, isDue func(storedIssuer) bool, note func(*storedIssuer, int64)) error {
	var won bool
	err := a.editTrust(ctx, func(d *routed.Draft, stored *storedTrust) (bool, error) {
		known, trusted := stored.Issuers[name]
		won = trusted && isDue(known)
		note(&known, d.Now)
		stored.Issuers[name] = known
		d.Frees = true // a full store must not lock everybody out
		return won, nil
	})
	if !won || err != nil {
		return routed.NotTheCallers(err)
	}
	keys, err := issuer.Fetch(ctx, name)
	if err != nil {
		a.Store.Log.WarnContext(ctx, "cannot renew an issuer's keys", slog.String("issuer", name), slog.String("cause", err.Error()))
		return nil
	}
	err = a.editTrust(ctx, func(d *routed.Draft, stored *storedTrust) (bool, error) {
		stored.setKeys(name, keys, d.Now)
		d.Frees = true
		return stored.needsKeysOf(name), nil
	})
	return routed.NotTheCallers(err)
}
