package op

// A description is what an operation's type and tags leave to be said of it.
type description struct {
	// reply is a zero value of the reply's type, or a *view of that type.
	reply any
	// idempotencyKey points to that field, if the operation has it.
	idempotencyKey *string
	// The rest is as in a Profile.
	access     Access
	writes     bool
	repeatable bool
	largeReply bool
	waits      bool
	history    bool
}

// A view is a reply type as some operations send it: with fields that are always there, and without others.
type view struct {
	// name is that of the view's schema.
	name string
	// of is a zero value of the type. If or is set too, the reply is one of the two.
	of, or any
	// always names the fields that are there although the type can leave them out.
	always []string
	// only, if set, names all the fields that can be there, and never some that cannot.
	only, never []string
}

// A Profile is what servers and clients need to know of an operation without running it.
type Profile struct {
	// Access is the least that its caller needs.
	Access Access
	// Writes is set if it can change the store.
	Writes bool
	// Repeatable is set if sending it again, after a reply was lost, cannot apply it twice.
	Repeatable bool
	// LargeReply is set if its reply can be large though its request is small, and it is no Get.
	LargeReply bool
	// Waits is set if it can be held until something happens, and so outlast other requests.
	Waits bool
	// History is set if it tells of the past, and so needs a grant that allows that.
	History bool
}

// Describe returns o's profile. A Txn or Batch writes if a member does, and then
// leaves it to each member to need its own access. A type that this package does
// not define gets the most cautious profile.
func Describe(o Op) Profile {
	if !isListed(o) {
		return Profile{Access: AccessAdmin, Writes: true, LargeReply: true}
	}
	d := o.describe()
	p := Profile{
		Access:     d.access,
		Writes:     d.writes,
		Repeatable: d.repeatable || !d.writes,
		LargeReply: d.largeReply,
		Waits:      d.waits,
		History:    d.history,
	}
	if key := d.idempotencyKey; key != nil && *key != "" {
		// A receipt is a write, with which a read token must not fill the store.
		p.Access = AccessWrite
		p.Repeatable = true
	}
	return p
}
