//go:build ui

package ui

import (
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"

	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/test/rig"
)

const (
	smallestLarge = op.MaxValue + 1
	// signed is the path of the signed URLs of a store on disk.
	signed = "/_/object"
)

// noise returns bytes that differ for each seed.
func noise(seed byte, size int) string {
	value := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(value)
	return string(value)
}

func serveOnDisk(t *testing.T) *store { return serve(t, guarded, "KV_STORE=disk") }

// openAsAdmin opens the console of the front at base, and signs in.
func openAsAdmin(t *testing.T, base string) *tab {
	t.Helper()
	b := openConsole(t, base)
	b.signIn(adminToken)
	return b
}

func (s *store) transfer(method, url string, body io.Reader) string {
	s.t.Helper()
	if strings.HasPrefix(url, "/") {
		url = s.URL + url
	}
	request, err := http.NewRequestWithContext(s.t.Context(), method, url, body)
	s.must(nil, err)
	response, err := http.DefaultClient.Do(request)
	s.must(nil, err)
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != http.StatusOK {
		s.t.Fatalf("%s of a signed URL: %s, %.200s, %v", method, response.Status, reply, err)
	}
	return string(reply)
}

// putLarge stores a large value in a store on disk.
func (s *store) putLarge(put op.Put) {
	s.t.Helper()
	target := do[op.UploadTarget](s, &op.Upload{Key: put.Key, Size: int64(len(put.Value))})
	s.transfer(http.MethodPut, target.URL, strings.NewReader(put.Value))
	put.Value = ""
	put.Upload = target.Upload
	do[op.Result](s, &put)
}

// holdsLarge is holds for a large value.
func (s *store) holdsLarge(key, value string) op.Result {
	s.t.Helper()
	entry := do[op.Result](s, &op.Get{Key: key, URLs: true})
	if entry.URL == "" || s.transfer(http.MethodGet, entry.URL, nil) != value {
		s.t.Errorf("%q holds %d bytes, which are not the %d wanted", key, entry.Size, len(value))
	}
	return entry
}

// downloads clicks a button, and waits for a file with this name and content.
func (b *tab) downloads(button, name, content string) {
	b.t.Helper()
	folder := b.t.TempDir()
	if _, err := chromedp.CallBrowser(b.ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{
		Behavior: browser.SetDownloadBehaviorBehaviorAllow, DownloadPath: folder,
	}); err != nil {
		b.t.Fatal(err)
	}
	b.click(button)
	b.await(name+" with the stored bytes", func() bool {
		saved, err := os.ReadFile(filepath.Join(folder, name))
		return err == nil && string(saved) == content
	})
}

// usedSignedURLs fails the test unless the tab has sent so many requests to the signed URLs of a store on disk.
func (b *tab) usedSignedURLs(want int) {
	b.t.Helper()
	if got := strings.Count(strings.Join(b.requests(), " "), signed); got != want {
		b.t.Errorf("%d requests went to signed URLs, want %d", got, want)
	}
}

// largePicture is a PNG with padding after its end, which decoders skip.
func largePicture(t *testing.T) string { return gradient(t) + noise(1, smallestLarge) }

func TestLargeFileGoesInWithProgressAndComesOut(t *testing.T) {
	s, value := serveOnDisk(t), noise(1, smallestLarge)
	in := s.standIn(signed)
	b := openAsAdmin(t, in.URL)
	b.draft("docs/report.pdf", "")
	b.upload("any.pdf", value)
	b.fill("Time to live", "1 h")
	release := in.hold(in.pass)
	b.click("Save")
	b.see("Uploading", "4.0 MiB of 4.0 MiB")
	s.lacks("docs/report.pdf")
	release()
	b.see("too large to show")
	if e := s.holdsLarge("docs/report.pdf", value); e.Type != "application/pdf" || e.Expires.IsZero() {
		t.Errorf("stored %+v", e)
	}
	b.downloads("Download", "report.pdf", value)

	s.put(op.Put{Key: "docs/report.pdf", Value: "newer"})
	b.click("Download")
	b.see("Not downloaded", "has changed")
}

func TestFiftyMiBPassTheLambdaBy(t *testing.T) {
	emulator := rig.StartEmulator(t)
	table := emulator.NewTable(t)
	s, value := lambdaOn(t, emulator, table), noise(1, 50<<20)
	in := s.standIn("/")
	var throughLambda atomic.Int64
	in.play(func(w http.ResponseWriter, r *http.Request) {
		reply := httptest.NewRecorder()
		in.pass(reply, r)
		throughLambda.Add(r.ContentLength + int64(reply.Body.Len()))
		relay(w, reply)
	})
	b := newTab(t, in.URL)
	b.bucket = emulator.URL + "/" + table.Bucket + "/"
	b.visit("/_/ui/")
	b.signIn(adminToken)
	b.draft("film.mp4", "")
	b.upload("film.mp4", value)
	b.click("Save")
	b.see("the bucket's CORS rules")
	b.takeFaults() // the browser has reported that refusal
	s.lacks("film.mp4")

	rule := types.CORSRule{
		AllowedOrigins: []string{eval[string](b, "location.origin")},
		AllowedMethods: []string{"GET", "PUT"},
		AllowedHeaders: []string{"*"},
	}
	s.must(s3.NewFromConfig(rig.AWSConfig(emulator.URL)).PutBucketCors(t.Context(), &s3.PutBucketCorsInput{
		Bucket: &table.Bucket, CORSConfiguration: &types.CORSConfiguration{CORSRules: []types.CORSRule{rule}},
	}))
	b.save("Save")
	s.holdsLarge("film.mp4", value)
	b.downloads("Download", "film.mp4", value)

	b.click("Edit")
	b.upload("poster.png", largePicture(t))
	b.save("Save")
	b.until(`document.querySelector("img")?.naturalWidth === 160`)
	if passed := throughLambda.Load(); passed > 1<<20 {
		t.Errorf("%d bytes passed through the Lambda, which is more than the console's own files", passed)
	}
}

func TestLargePictureIsDrawnButNoLargeDocument(t *testing.T) {
	s := serveOnDisk(t)
	const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="70" height="70"><script>throw "the picture ran"</script></svg>`
	s.putLarge(op.Put{Key: "photo", Value: largePicture(t), Type: "image/png"})
	s.putLarge(op.Put{Key: "drawing", Value: svg + strings.Repeat("<!---->\n", smallestLarge/8), Type: "image/svg+xml"})
	s.putLarge(op.Put{Key: "page", Value: `<script>throw "the page ran"</script>` + noise(1, smallestLarge), Type: "text/html"})
	b := openAsAdmin(t, s.URL)
	b.click("photo")
	b.until(`document.querySelector("img")?.naturalWidth === 160`)
	for key, mediaType := range map[string]string{"drawing": "image/svg+xml", "page": "text/html"} {
		b.click(key)
		b.see(mediaType, "too large to show")
	}
	b.usedSignedURLs(1)
}

func TestEditKeepsALargeValue(t *testing.T) {
	s, value := serveOnDisk(t), noise(1, smallestLarge)
	s.putLarge(op.Put{Key: "k", Value: value, Type: "application/json"})
	b := openAsAdmin(t, s.URL)
	b.click("k", "Edit")
	b.isOff("Value")
	b.save("Save")
	s.holdsLarge("k", value)

	b.click("Edit")
	b.fill("Type", "text/plain")
	b.click("Save")
	b.see("Upload its file again")
	b.fill("Type", "application/json")
	b.fill("Time to live", "2 h")
	b.save("Save")
	if e := s.holdsLarge("k", value); time.Until(e.Expires).Round(time.Hour) != 2*time.Hour {
		t.Errorf("it expires at %v", e.Expires)
	}

	// The value that was opened is no longer to be had, so nothing may be stored in its name.
	b.click("Edit")
	s.put(op.Put{Key: "k", Value: "theirs"})
	b.click("Save", "Save mine anyway")
	b.see("Upload its file again")
	s.holds("k", "theirs")
}

func TestLargeSaveMeetsAConflictAndSendsItsBytesOnce(t *testing.T) {
	s, mine, theirs := serveOnDisk(t), noise(1, smallestLarge), noise(2, smallestLarge)
	meta := json.RawMessage(`{"id":12345678901234567890}`)
	s.put(op.Put{Key: "k", Value: "first", Meta: meta})
	in := s.standIn(signed)
	b := openAsAdmin(t, in.URL)
	b.click("k", "Edit")
	b.upload("mine.bin", mine)
	s.put(op.Put{Key: "k", Value: "second"})
	b.click("Save")
	b.see("someone has changed this key")
	b.usedSignedURLs(0)

	release := in.hold(in.pass)
	b.click("Save mine anyway")
	b.see("4.0 MiB of 4.0 MiB")
	s.putLarge(op.Put{Key: "k", Value: theirs})
	release()
	b.seeNo("6 B")
	b.see("too large to compare")
	s.holdsLarge("k", theirs)
	b.save("Save mine anyway")
	if e := s.holdsLarge("k", mine); string(e.Meta) != string(meta) {
		t.Errorf("the meta is %s", e.Meta)
	}
	b.usedSignedURLs(1)
}

func TestLargeSaveWhoseReplyWasLostCanBeRepeated(t *testing.T) {
	s, value := serveOnDisk(t), noise(1, smallestLarge)
	in := s.standIn("/_/put")
	b := openAsAdmin(t, in.URL)
	b.draft("k", "")
	b.upload("file.bin", value)
	in.play(in.loseReply)
	b.click("Save")
	b.see("may or may not")
	first := s.holdsLarge("k", value)
	in.stepAside()
	b.save("Save")
	b.see(first.Version)
	b.usedSignedURLs(1)
}

func TestEmptySaveInDoubtDoesNotTakeALargeValueForItsOwn(t *testing.T) {
	s := serveOnDisk(t)
	s.putKeys("k")
	in := s.standIn(saves)
	b := openAsAdmin(t, in.URL)
	b.click("k", "Edit")
	b.fill("Value", "")
	in.play(in.loseReply)
	b.click("Save")
	b.see("may or may not")
	in.stepAside()
	theirs := noise(1, smallestLarge)
	s.putLarge(op.Put{Key: "k", Value: theirs})
	b.click("Save")
	b.see("someone has changed this key")
	b.downloads("Download theirs", "k", theirs)
}

func TestUploadThatIsCancelledOrRefusedChangesNothing(t *testing.T) {
	s, value := serveOnDisk(t), noise(1, smallestLarge)
	s.putKeys("k")
	in := s.standIn(signed)
	b := openAsAdmin(t, in.URL)
	b.click("k", "Edit")
	b.upload("file.bin", value)
	release := in.hold(unavailable)
	b.click("Save")
	b.see("4.0 MiB of 4.0 MiB")
	b.click("Cancel")
	b.see("was cancelled")
	release()
	in.play(unavailable)
	b.click("Save")
	b.see("refused with 503: the store is failing")
	s.holds("k", "value of k")
	in.stepAside()
	b.save("Save")
	s.holdsLarge("k", value)
}

func TestFilePastATokensLimitIsNotSent(t *testing.T) {
	s := serveOnDisk(t)
	b := openConsole(t, s.URL)
	b.signIn(s.token(op.TokenCreate{Name: "app", Access: op.AccessWrite}))
	b.draft("k", "")
	b.upload("file.bin", noise(1, smallestLarge))
	b.click("Save")
	b.see("max_size")
	b.usedSignedURLs(0)
}

func TestLargeValueInHistoryRevertAndUndo(t *testing.T) {
	s, value := serveOnDisk(t), noise(1, smallestLarge)
	s.journal("c:")
	s.putLarge(op.Put{Key: "c:k", Value: value})
	s.put(op.Put{Key: "c:k", Value: ""})
	emptied := do[op.HistoryPage](s, &op.History{Key: "c:k"}).Changes[0].Revision
	b := openAsAdmin(t, s.URL)
	b.click("c:", "c:k", fmt.Sprintf("Revision %d of c:k", emptied))
	b.see("Size\t4.0 MiB\t0 B", "too large to compare")
	b.click(fmt.Sprint("Revert to before revision ", emptied))
	b.see("Size\t0 B\t4.0 MiB")
	b.click("Revert")
	b.see("Reverted 1 key.", "too large to show")
	s.holdsLarge("c:k", value)

	b.click("Delete", "Delete key")
	b.see("Deleted c:k.")
	s.lacks("c:k")
	b.click("Undo")
	b.see("Reverted 1 key.")
	s.holdsLarge("c:k", value)
}
