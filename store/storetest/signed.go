package storetest

import (
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/ringkv/ringkv/store"
)

func objectSignedURLs(s objectSubject) {
	const content = "sent with no token"
	upload := store.Permit{
		Upload: true, Object: store.Object{Name: "signed"}, Size: int64(len(content)), SHA256: hashOf(content), Lifetime: time.Hour,
	}
	download := store.Permit{Object: upload.Object, Type: "text/x-test", Lifetime: time.Hour}
	if redeemer, ok := s.objects.(store.Redeemer); ok {
		s.redeems(redeemer, upload, http.MethodPut, http.MethodGet)
		s.redeems(redeemer, download, http.MethodGet, http.MethodPut)
		return
	}

	for _, want := range []int{http.StatusOK, http.StatusPreconditionFailed} {
		reply := s.request(http.MethodPut, s.sign(upload), strings.NewReader(content))
		s.must(reply.Body.Close())
		if reply.StatusCode != want {
			s.Errorf("an upload gets %d, want %d", reply.StatusCode, want)
		}
	}
	info, err := s.objects.Stat(s.Context(), upload.Object.Name)
	s.must(err)
	pinned := s.sign(store.Permit{Object: info.Object, Lifetime: time.Hour})
	if !strings.Contains(pinned.URL, url.QueryEscape(info.Version)) {
		s.Errorf("%s does not name the version %q", pinned.URL, info.Version)
	}
	s.expectBody(s.request(http.MethodGet, pinned, nil).Body, content, "a download of a version")

	link := s.sign(download)
	reply := s.request(http.MethodGet, link, nil)
	if len(link.Headers) > 0 || reply.Header.Get("Content-Type") != download.Type || reply.Header.Get("Content-Disposition") != "attachment" {
		s.Errorf("a download needs the headers %v, and comes with %v", link.Headers, reply.Header)
	}
	s.expectBody(reply.Body, content, "a download")
}

func (s objectSubject) sign(permit store.Permit) store.SignedURL {
	s.Helper()
	signed, err := s.objects.Sign(s.Context(), permit)
	s.must(err)
	return signed
}

func (s objectSubject) request(method string, to store.SignedURL, body io.Reader) *http.Response {
	s.Helper()
	r, err := http.NewRequestWithContext(s.Context(), method, to.URL, body)
	s.must(err)
	for name, value := range to.Headers {
		r.Header.Set(name, value)
	}
	reply, err := http.DefaultClient.Do(r)
	s.must(err)
	return reply
}

// redeems demands that a permit's URL works as it was signed, and in no other way.
func (s objectSubject) redeems(redeemer store.Redeemer, permit store.Permit, method, otherMethod string) {
	signed := s.sign(permit).URL
	got, err := redeemer.Redeem(method, signed)
	if err != nil || !cmp.Equal(got, permit) || !strings.HasPrefix(signed, "/") {
		s.Errorf("%s gives %+v, %v; want %+v", signed, got, err, permit)
	}
	refuses := func(what, method, signed string) {
		if _, err := redeemer.Redeem(method, signed); !errors.Is(err, store.ErrBadSignature) {
			s.Errorf("%s: got %v", what, err)
		}
	}
	refuses("another method", otherMethod, signed)
	for i := range len(signed) {
		changed := []byte(signed)
		changed[i] ^= 1
		refuses("a changed URL", method, string(changed))
		refuses("a URL cut short", method, signed[:i])
	}
	permit.Lifetime = 0
	refuses("an expired URL", method, s.sign(permit).URL)
}
