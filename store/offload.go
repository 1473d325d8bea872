package store

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"io"
	"path"
	"strings"
	"time"
)

// An Offloader is an engine that keeps large values as objects apart from their entries.
// Its reads return such an entry with Object set and no Value. An engine becomes one, and an
// Uploader, by embedding an Offloading.
type Offloader interface {
	// Load fills in the value of an entry that has an Object, or returns ErrGone.
	Load(ctx context.Context, e *Entry) error
	// Objects returns the objects that follow the one named after, in a fixed order, and none at the end.
	Objects(ctx context.Context, after string) ([]StoredObject, error)
	// RemoveObject removes the named object.
	RemoveObject(ctx context.Context, name string) error
}

// An Uploader is an Offloader that can store a value ahead of its commit, so
// that a commit which has to be made again need not send the value again.
type Uploader interface {
	// Upload stores a value for the entry at an address, and returns what to put
	// in that entry's Object. Nothing is visible until a commit refers to it.
	Upload(ctx context.Context, call Call, at Address, value string) (Object, error)
}

// A Streamer is an Offloader that can hold large values, since it lets their bytes pass straight to and from its objects.
type Streamer interface {
	Offloader
	// Storage returns where the objects are.
	Storage() ObjectStore
	// ObjectName returns the name of an object for the entry with this space and key. id is never used again, and holds no slash.
	ObjectName(space, key, id string) string
}

// A StoredObject is an object, and the entry for which it was written.
type StoredObject struct {
	Name string
	// Space and Key are empty for an object that the engine did not write.
	Space, Key string
	Written    int64
	Size       int64
}

// A download that breaks off is started again, up to this many times in all and within this time.
const (
	maxDownloads = 4
	downloadTime = 5 * time.Second
)

// Offloading keeps entries' values in any ObjectStore, and is an Uploader and a Streamer.
//
// It names an object ROOT/SPACE/KEY/ID, with the key in base64url and a random id. So the name
// alone tells the collector which entry to ask whether the object is still in use.
type Offloading struct {
	ObjectStore ObjectStore
	// Root sets these objects apart from others in the store. It holds no slash.
	Root string
}

// Storage implements Streamer.
func (o Offloading) Storage() ObjectStore { return o.ObjectStore }

// ObjectName implements Streamer.
func (o Offloading) ObjectName(space, key, id string) string {
	return strings.Join([]string{o.Root, space, base64.RawURLEncoding.EncodeToString([]byte(key)), id}, "/")
}

// NewObjectName returns a name that is never used again, for a value of the entry at an address.
func (o Offloading) NewObjectName(at Address) string {
	return o.ObjectName(at.Space, at.Key, rand.Text())
}

// IDOf returns the id in an object's name.
func IDOf(name string) string { return path.Base(name) }

// entryOf undoes ObjectName. It returns nothing for a name of another form.
func entryOf(name string) (space, key string) {
	parts := strings.Split(name, "/")
	if len(parts) != 4 {
		return "", ""
	}
	decoded, err := base64.RawURLEncoding.DecodeString(parts[2])
	if err != nil || len(decoded) == 0 || len(decoded) > MaxKey {
		return "", ""
	}
	return parts[1], string(decoded)
}

// Upload implements Uploader.
func (o Offloading) Upload(ctx context.Context, call Call, at Address, value string) (Object, error) {
	object := NewObject{Call: call, Name: o.NewObjectName(at), Size: int64(len(value))}
	return o.ObjectStore.Create(ctx, object, strings.NewReader(value))
}

// Load implements Offloader.
func (o Offloading) Load(ctx context.Context, e *Entry) error {
	start := time.Now()
	for n := 1; ; n++ {
		body, err := o.ObjectStore.Open(ctx, e.Object, 0, ToEnd)
		if err != nil {
			return err
		}
		err = readValue(body, e)
		if err == nil || n == maxDownloads || time.Since(start) > downloadTime {
			return err
		}
	}
}

// readValue closes body. It sets e's value only if all of it came.
func readValue(body io.ReadCloser, e *Entry) error {
	defer body.Close()
	var value strings.Builder
	value.Grow(e.Size)
	// Asking for one byte more shows an object that is too long, and reaches the end of one that is not.
	if _, err := io.Copy(&value, io.LimitReader(body, int64(e.Size)+1)); err != nil {
		return err
	}
	if value.Len() != e.Size {
		return fmt.Errorf("an object does not have the %d bytes that its entry says", e.Size)
	}
	e.Value = value.String()
	return nil
}

// Objects implements Offloader. It lists only what lies under the root.
func (o Offloading) Objects(ctx context.Context, after string) ([]StoredObject, error) {
	listed, err := o.ObjectStore.List(ctx, o.Root+"/", after)
	if err != nil {
		return nil, err
	}
	var objects []StoredObject
	for _, info := range listed {
		space, key := entryOf(info.Name)
		objects = append(objects, StoredObject{Name: info.Name, Space: space, Key: key, Written: info.Written, Size: info.Size})
	}
	return objects, nil
}

// RemoveObject implements Offloader.
func (o Offloading) RemoveObject(ctx context.Context, name string) error {
	return o.ObjectStore.Remove(ctx, name)
}
