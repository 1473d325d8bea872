package storetest

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/ringkv/ringkv/store"
)

// RunObjects tests the object store of which open returns a new, empty instance.
func RunObjects(t *testing.T, open func(t *testing.T) store.ObjectStore) {
	for name, test := range map[string]func(objectSubject){
		"RoundTrip":   objectRoundTrip,
		"Ranges":      objectRanges,
		"WrittenOnce": objectWrittenOnce,
		"WrongBodies": objectWrongBodies,
		"Listing":     objectListing,
		"Removal":     objectRemoval,
		"SignedURLs":  objectSignedURLs,
	} {
		t.Run(name, func(t *testing.T) { test(objectSubject{subject{T: t}, open(t)}) })
	}
}

type objectSubject struct {
	subject
	objects store.ObjectStore
}

// streamedSize is more than a store would hold in one buffer.
const streamedSize = 9 << 20

func noise(size int) string {
	content := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{1}).Read(content) // it never fails
	return string(content)
}

// stream returns content as a reader that can do nothing but Read.
func stream(content string) io.Reader { return struct{ io.Reader }{strings.NewReader(content)} }

func hashOf(content string) []byte {
	sum := sha256.Sum256([]byte(content))
	return sum[:]
}

func (s objectSubject) create(name, content string) store.Object {
	s.Helper()
	object, err := s.objects.Create(s.Context(), store.NewObject{Name: name, Size: int64(len(content))}, strings.NewReader(content))
	s.must(err)
	return object
}

func (s objectSubject) expectRange(object store.Object, offset, length int64, want string) {
	s.Helper()
	body, err := s.objects.Open(s.Context(), object, offset, length)
	s.must(err)
	s.expectBody(body, want, fmt.Sprintf("%d bytes from %d of %.20s", length, offset, object.Name))
}

func (s objectSubject) expectBody(body io.ReadCloser, want, what string) {
	s.Helper()
	got, err := io.ReadAll(body)
	s.must(errors.Join(err, body.Close()))
	if string(got) != want {
		s.Errorf("%s: got %d bytes, %.20q; want %d, %.20q", what, len(got), got, len(want), want)
	}
}

func (s objectSubject) expectNone(name string) {
	s.Helper()
	_, statErr := s.objects.Stat(s.Context(), name)
	_, openErr := s.objects.Open(s.Context(), store.Object{Name: name}, 0, store.ToEnd)
	listed, err := s.objects.List(s.Context(), name, "")
	s.must(err)
	if !errors.Is(statErr, store.ErrGone) || !errors.Is(openErr, store.ErrGone) || len(listed) > 0 {
		s.Errorf("%q should not exist: Stat gives %v, Open %v and List %v", name, statErr, openErr, listed)
	}
}

func objectRoundTrip(s objectSubject) {
	longest := store.Offloading{Root: "root"}.NewObjectName(at("a", strings.Repeat("\xff", store.MaxKey)))
	contents := map[string]string{"empty": "", "a/b": "\x00\xff", "a/B": "another case", longest: "long", "large": noise(streamedSize)}
	for name, content := range contents {
		announced := store.NewObject{Name: name, Size: int64(len(content)), SHA256: hashOf(content)}
		object, err := s.objects.Create(s.Context(), announced, stream(content))
		s.must(err)
		s.expectRange(object, 0, store.ToEnd, content)

		info, err := s.objects.Stat(s.Context(), name)
		s.must(err)
		age := time.Since(time.UnixMilli(info.Written))
		if info.Object != object || object.Name != name || info.Size != announced.Size || age.Abs() > time.Hour {
			s.Errorf("Stat of %+v gives %+v", object, info)
		}
	}

	object, err := s.objects.Create(s.Context(), store.NewObject{Name: "unsized", Size: store.UnknownSize}, stream("content"))
	if errors.Is(err, errors.ErrUnsupported) {
		s.expectNone("unsized")
		return
	}
	s.must(err)
	s.expectRange(object, 0, store.ToEnd, "content")
}

func objectRanges(s objectSubject) {
	for _, object := range []store.Object{s.create("digits", "0123456789"), {Name: "digits"}} {
		s.expectRange(object, 0, 10, "0123456789")
		s.expectRange(object, 0, 1, "0")
		s.expectRange(object, 3, 4, "3456")
		s.expectRange(object, 3, 0, "")
		s.expectRange(object, 7, store.ToEnd, "789")
		s.expectRange(object, 7, 100, "789")
		s.expectRange(object, 10, store.ToEnd, "")
		s.expectRange(object, 11, 5, "")
	}
}

func objectWrittenOnce(s objectSubject) {
	s.create("taken", "first")
	for _, body := range []io.Reader{strings.NewReader("again"), stream("again")} {
		if _, err := s.objects.Create(s.Context(), store.NewObject{Name: "taken", Size: 5}, body); !errors.Is(err, store.ErrExists) {
			s.Errorf("a second Create gives %v", err)
		}
	}
	s.expectRange(store.Object{Name: "taken"}, 0, store.ToEnd, "first")
}

func objectWrongBodies(s objectSubject) {
	errCut := errors.New("the connection was cut")
	for _, content := range []string{"small", noise(streamedSize)} {
		size := int64(len(content))
		for name, c := range map[string]struct {
			announced store.NewObject
			body      io.Reader
			want      error
		}{
			"short":        {store.NewObject{Size: size + 1}, strings.NewReader(content), store.ErrMismatch},
			"long":         {store.NewObject{Size: size - 1}, strings.NewReader(content), store.ErrMismatch},
			"long-by-read": {store.NewObject{Size: size}, io.MultiReader(stream(content), stream("x")), store.ErrMismatch},
			"not-empty":    {store.NewObject{Size: 0}, stream(content), store.ErrMismatch},
			"another-hash": {store.NewObject{Size: size, SHA256: hashOf("other")}, stream(content), store.ErrMismatch},
			"cut":          {store.NewObject{Size: size + 1}, io.MultiReader(stream(content), iotest.ErrReader(errCut)), errCut},
		} {
			c.announced.Name = name
			if _, err := s.objects.Create(s.Context(), c.announced, c.body); !errors.Is(err, c.want) {
				s.Errorf("%s, with %d bytes: got %v, want %v", name, size, err, c.want)
			}
			s.expectNone(name)
		}
	}
}

// objectListing removes each page's last object before it asks for the next, as the collector may.
func objectListing(s objectSubject) {
	var want, got []string
	for i := range store.MaxListed + 5 {
		want = append(want, s.create(fmt.Sprintf("ours/%03d", i), "abc").Name)
	}
	s.create("other/1", "")
	s.create("ourselves/1", "")
	for after := ""; ; {
		page, err := s.objects.List(s.Context(), "ours/", after)
		s.must(err)
		if len(page) == 0 {
			break
		}
		if len(page) > store.MaxListed || len(got) > len(want) || page[0].Size != 3 || page[0].Written == 0 {
			s.Fatalf("after %d objects comes a page of %d, starting with %+v", len(got), len(page), page[0])
		}
		for _, info := range page {
			got = append(got, info.Name)
			after = info.Name
		}
		s.must(s.objects.Remove(s.Context(), after))
	}
	slices.Sort(got)
	if !slices.Equal(got, want) {
		s.Errorf("listed %q, want %q", got, want)
	}
}

func objectRemoval(s objectSubject) {
	content := noise(1 << 20)
	body, err := s.objects.Open(s.Context(), s.create("doomed", content), 0, store.ToEnd)
	s.must(err)
	for range 2 {
		s.must(s.objects.Remove(s.Context(), "doomed"))
	}
	s.expectNone("doomed")
	s.expectBody(body, content, "a download that began before the removal")
}
