package store

import (
	"context"
	"errors"
	"io"
	"time"
)

// An ObjectStore holds objects: named runs of bytes, which are written once and may be too large
// for memory. It knows nothing of entries. All its methods are safe for concurrent use.
//
// A name is up to 1,024 bytes of ASCII. A method that needs an object and finds none returns ErrGone.
type ObjectStore interface {
	// Create reads body to its end and stores it. The object appears whole, and has been made
	// durable, or does not appear. It returns ErrExists if the name is taken, ErrMismatch if
	// the bytes are not those announced, ErrFull, or an error that wraps body's own.
	// After a failure to reach the storage, the object may exist.
	Create(ctx context.Context, object NewObject, body io.Reader) (Object, error)

	// Open returns length bytes from offset, or as many as the object has. A length of ToEnd is all
	// the rest. The reader lasts until it is closed or ctx ends, even if the object is removed.
	// Read from 0 to ToEnd, a damaged object ends with an error.
	Open(ctx context.Context, object Object, offset, length int64) (io.ReadCloser, error)

	// Stat describes the named object. It is how to learn of an upload to a signed URL.
	Stat(ctx context.Context, name string) (ObjectInfo, error)

	// Sign returns a URL that lets whoever has it do one thing, with no token.
	Sign(ctx context.Context, permit Permit) (SignedURL, error)

	// List returns up to MaxListed objects whose names have a prefix, and none at the end. They come
	// in a fixed order of the store's own. after is the last name that was listed, which may have
	// been removed since, or is empty. Their Version may be left out.
	List(ctx context.Context, prefix, after string) ([]ObjectInfo, error)

	// Remove removes the named object, if there is one. A store that keeps versions may still open it by its Version.
	Remove(ctx context.Context, name string) error
}

const (
	// UnknownSize is the Size of a NewObject whose body has no length. A bucket refuses it.
	UnknownSize = -1
	// ToEnd is the length that reads all the rest of an object.
	ToEnd = -1
	// MaxListed is the most objects in one page of a listing.
	MaxListed = 100
)

var (
	// ErrExists means that an object's name is taken.
	ErrExists = errors.New("the object exists already")
	// ErrMismatch means that an object's bytes have another size or hash than was announced.
	ErrMismatch = errors.New("the bytes are not those that were announced")
	// ErrBadSignature means that a URL was not signed for this request, or has expired.
	ErrBadSignature = errors.New("the signed URL is not valid for this request, or has expired")
)

// An Object is a reference to an object. Version is set by a store that keeps versions, and pins the bytes.
type Object struct{ Name, Version string }

// A NewObject announces an object.
type NewObject struct {
	Call
	Name string
	// Size is the exact length in bytes, or UnknownSize.
	Size int64
	// SHA256, if set, is the hash that the bytes must have.
	SHA256 []byte
}

// ObjectInfo describes an object.
type ObjectInfo struct {
	Object
	Size int64
	// Written is in Unix milliseconds, by the storage's clock.
	Written int64
}

// A Permit is the one thing that a signed URL allows.
type Permit struct {
	// Upload allows a PUT that creates the object. Otherwise a GET of it is allowed.
	Upload bool
	Object Object
	// Size, which is above zero, and SHA256 bind an upload as they do a NewObject.
	Size   int64
	SHA256 []byte
	// Type is the Content-Type of a download, which comes as an attachment.
	Type     string
	Lifetime time.Duration
}

// A SignedURL is a secret, and must not be logged.
type SignedURL struct {
	// URL starts with a slash if the store is a Redeemer. It then lies under the server's own.
	URL string
	// Headers must be sent with the request.
	Headers map[string]string
}

// A Redeemer is an ObjectStore with no server of its own, so the front must serve its signed URLs.
type Redeemer interface {
	// Redeem returns what a request with this method and URL may do, or ErrBadSignature.
	// The front then does it with Create or Open.
	Redeem(method, url string) (Permit, error)
}
