package access

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"time"

	"github.com/ringkv/ringkv/core/internal/routed"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/base/keyspace"
	"github.com/ringkv/ringkv/store"
)

// endMargin is how long the mark of a token.end outlives the tokens that it ends, for clocks that differ.
const endMargin = op.TTL(time.Hour)

// Mint stores a token with some of p's rights, and returns it with its secret.
func (a *Authority) Mint(ctx context.Context, p *Principal, o *op.TokenMint) (token *op.Token, err error) {
	stored, err := p.delegate(o)
	if err != nil {
		return nil, err
	}
	if _, err := a.takeRate(ctx, p, 1, true); err != nil {
		return nil, err
	}
	secret := keyspace.TokenMark + rand.Text()
	minted := mintedToken{secret: sha256.Sum256([]byte(secret)), stored: stored}
	err = a.Store.Write(ctx, func(d *routed.Draft) error {
		// The commit does not depend on this read. A token.end that overlaps it ends the new token too.
		lastEnd, err := d.Read(ctx, store.Read{NoValues: true}, endItem(stored.Identity))
		if err != nil {
			return err
		}
		if lastEnd[0] != nil {
			stored.LastEnd = lastEnd[0].Version
		}
		e := encode(d, stored)
		e.Expires = routed.Expiry(d.Now, o.TTL)
		d.Cell(mintedItem(minted.secret)).Write(e)

		token = minted.principal().Describe()
		token.Token = secret
		token.Expires = routed.Time(e.Expires)
		return d.Commit(ctx)
	})
	return token, err
}

// delegate returns the token that p asks for, or says where that is more than p may give.
func (p *Principal) delegate(o *op.TokenMint) (*storedMint, error) {
	switch {
	case p.mint == 0:
		return nil, op.Errorf(op.ErrForbidden, `token.mint needs a token or trust rule with "mint"; an admin or a minted token cannot have it`)
	case o.TTL > p.mint:
		return nil, op.Errorf(op.ErrForbidden, `"ttl" is longer than this caller's "mint", which is %s`, p.mint)
	case p.rate > 0 && o.Rate > p.rate:
		return nil, op.Errorf(op.ErrForbidden, `"rate" is above this caller's, which is %d`, p.rate)
	}
	identity, err := p.identityFor(o.Subject)
	if err != nil {
		return nil, err
	}
	stored := &storedMint{
		Identity:   identity,
		Minter:     p.origin.name,
		Proof:      p.origin.proof[:],
		Rate:       cmp.Or(o.Rate, p.rate),
		DefaultTTL: p.DefaultTTL,
	}
	for i, wanted := range o.Grants.All() {
		grant, err := p.within(wanted)
		if err != nil {
			return nil, op.Errorf(op.ErrForbidden, "grant %d does not lie within one of this caller's: %v", i, err)
		}
		stored.Grants = append(stored.Grants, grant)
	}
	return stored, nil
}

// within fails unless one of p's grants allows all that another does. It returns that
// other grant, with p's max_size if it names none and p's is below the default.
func (p *Principal) within(wanted op.Grant) (op.Grant, error) {
	need := Need{Access: wanted.Access, History: wanted.History}
	if err := p.Reach(wanted.Prefix, need); err != nil {
		return wanted, err
	}
	if wanted.Access == op.AccessRead {
		return wanted, nil
	}
	most := p.MaxSize(wanted.Prefix, need)
	if wanted.MaxSize == 0 && most < op.MaxValue {
		wanted.MaxSize = most
	}
	if maxSizeOf(wanted) > most {
		return wanted, op.Errorf(op.ErrForbidden, `its "max_size" is above this token's %d`, most)
	}
	return wanted, nil
}

// identityFor returns the identity of the tokens that p mints for a subject.
func (p *Principal) identityFor(subject string) (string, error) {
	_, byJWT := p.credential.(*jwt)
	switch {
	case byJWT && subject != "":
		return "", op.Errorf(op.ErrInvalid, `a caller that came by a JWT gives no "subject": what it mints keeps its identity`)
	case byJWT:
		return p.Identity, nil
	case subject == "":
		return "", op.Errorf(op.ErrInvalid, `"subject" is missing: say whom the token is for`)
	}
	return identityOf(p.origin.name, subject), nil
}

func identityOf(name, subject string) string { return name + "/" + subject }

// End ends p's own minted token, or all that p has minted for a subject. It returns their identity.
func (a *Authority) End(ctx context.Context, p *Principal, subject string) (identity string, err error) {
	own, isMinted := p.credential.(mintedToken)
	_, isNamed := p.credential.(namedToken)
	switch {
	case isMinted && subject == "":
		return p.Identity, a.endToken(ctx, own)
	case !isNamed || p.mint == 0:
		return "", op.Errorf(op.ErrForbidden, `token.end is for a minted token, with no "subject", or for a token with "mint"`)
	}
	if identity, err = p.identityFor(subject); err != nil {
		return "", err
	}
	defer a.accepted.forgetIdentity(identity)
	return identity, a.Store.Write(ctx, func(d *routed.Draft) error {
		mark := d.NewEntry("")
		mark.Expires = routed.Expiry(d.Now, p.mint+endMargin)
		d.Cell(endItem(identity)).Write(mark)
		d.Frees = true // a full store must not keep anybody logged in
		return d.Commit(ctx)
	})
}

func (a *Authority) endToken(ctx context.Context, t mintedToken) error {
	defer a.accepted.forgetIdentity(t.stored.Identity)
	return a.Store.Write(ctx, func(d *routed.Draft) error {
		d.Cell(mintedItem(t.secret)).Write(nil)
		d.Frees = true
		return d.Commit(ctx)
	})
}
