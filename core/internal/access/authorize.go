package access

import (
	"slices"
	"strings"

	"github.com/ringkv/ringkv/core/op"
)

// A Need is what one grant must allow, for a request to use it.
type Need struct {
	Access  op.Access
	History bool
}

// NeedOf returns what an operation needs of the grant for its keys.
func NeedOf(o op.Op) Need {
	profile := op.Describe(o)
	return Need{Access: profile.Access, History: profile.History}
}

// grantsFor returns those of p's grants that meet a need.
func (p *Principal) grantsFor(need Need) []op.Grant {
	if p.admin {
		return p.grants
	}
	return slices.DeleteFunc(slices.Clone(p.grants), func(g op.Grant) bool { return !meets(g, need) })
}

func meets(g op.Grant, need Need) bool {
	return includes(g.Access, need.Access) && (g.History || !need.History)
}

// covers reports whether a grant meets a need for a key, or for all keys under a prefix.
func covers(g op.Grant, key string, need Need) bool {
	return meets(g, need) && strings.HasPrefix(key, g.Prefix)
}

func (p *Principal) allows(key string, need Need) bool {
	return p.admin || slices.ContainsFunc(p.grants, func(g op.Grant) bool { return covers(g, key, need) })
}

// Authorize checks the access that an operation needs, and the keys that it names.
// A range of keys is not refused but narrowed, by Narrow. A batch is allowed as a
// whole, and each of its members is then authorized by itself.
func (p *Principal) Authorize(o op.Op) error {
	if p.IsPublic() {
		return p.authorizePublic(o)
	}
	if txn, ok := o.(*op.Txn); ok {
		for i, member := range txn.Ops {
			if err := p.Authorize(member); err != nil {
				return op.At(i, err)
			}
		}
	}
	need := NeedOf(o)
	switch {
	case !includes(p.level(), need.Access):
		return op.Errorf(op.ErrForbidden, "%s needs a token with %s access", o.Kind(), need.Access)
	case need.History && len(p.grantsFor(need)) == 0:
		return op.Errorf(op.ErrForbidden, `%s needs a grant with %s access and "history"`, o.Kind(), need.Access)
	}
	if member, ok := o.(op.Member); ok {
		return p.Reach(member.Target(), need)
	}
	return nil
}

// AuthorizeStore checks that p has an access to every key. what names the request, for the refusal.
func (p *Principal) AuthorizeStore(what string, needed op.Access) error {
	switch {
	case !includes(p.level(), needed):
		return op.Errorf(op.ErrForbidden, "%s needs a token with %s access", what, needed)
	case !p.allows("", Need{Access: needed}):
		return op.Errorf(op.ErrForbidden, "%s needs a token with no prefix", what)
	}
	return nil
}

// AuthorizeMessage refuses a credential that might not hold while a message waits in its queue.
func (p *Principal) AuthorizeMessage() error {
	_, isNamed := p.credential.(namedToken)
	if p.rate > 0 || p.credential != nil && !isNamed {
		return op.Errorf(op.ErrForbidden, `a message can wait for days, so it takes no minted token, no JWT and no token with a "rate"`)
	}
	return nil
}

// Reach refuses a key, or a prefix of keys, for which no one grant meets a need.
func (p *Principal) Reach(key string, need Need) error {
	switch {
	case p.allows(key, need):
		return nil
	case !p.allows(key, Need{Access: op.AccessRead}):
		return outsideGrants()
	case need.History:
		return op.Errorf(op.ErrForbidden, `this token has no grant with %s access and "history" there`, need.Access)
	}
	return op.Errorf(op.ErrForbidden, "this token has no %s access there", need.Access)
}

func outsideGrants() error {
	return op.Errorf(op.ErrForbidden, "that lies outside every prefix that this token may reach")
}

// MaxSize returns the most bytes that a request with this need may give a key.
func (p *Principal) MaxSize(key string, need Need) (most int64) {
	need.Access = op.AccessWrite
	for _, g := range p.grants {
		if covers(g, key, need) {
			most = max(most, maxSizeOf(g))
		}
	}
	return most
}
