package disk

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/ringkv/ringkv/store"
	"github.com/ringkv/ringkv/store/storetest"
)

func TestObjectSuite(t *testing.T) {
	storetest.RunObjects(t, func(t *testing.T) store.ObjectStore { return opened(t, vfs.Default, t.TempDir()).Storage() })
}

func createObject(t *testing.T, s *Store, name string, body io.Reader) error {
	_, err := s.Storage().Create(t.Context(), store.NewObject{Name: name, Size: store.UnknownSize}, body)
	return err
}

func readObject(t *testing.T, s *Store, name string) (string, error) {
	body, err := s.Storage().Open(t.Context(), store.Object{Name: name}, 0, store.ToEnd)
	if err != nil {
		return "", err
	}
	defer body.Close()
	content, err := io.ReadAll(body)
	return string(content), err
}

// meanwhile is a reader of no bytes that runs a function in the middle of a body.
type meanwhile func()

func (f meanwhile) Read([]byte) (int, error) {
	f()
	return 0, io.EOF
}

func expectNothingIncoming(t *testing.T, s *Store) {
	t.Helper()
	if names, _ := s.fs.List(s.fs.PathJoin(s.path, incomingFolder)); len(names) > 0 {
		t.Errorf("files are left: %q", names)
	}
}

func TestACrashKeepsWholeObjectsAndNoPartOfOthers(t *testing.T) {
	fs := vfs.NewCrashableMem()
	s := opened(t, fs, "data")
	check(t, createObject(t, s, "whole", strings.NewReader("all of it")))
	var crashed []vfs.FS
	crash := meanwhile(func() {
		crashed = append(crashed, fs.CrashClone(vfs.CrashCloneCfg{})) // a loss of power
		killed := vfs.NewMem()
		_, err := vfs.Clone(fs, killed, "data", "data")
		check(t, err)
		crashed = append(crashed, killed)
	})
	check(t, createObject(t, s, "half", io.MultiReader(strings.NewReader("the start"), crash)))
	for _, fs := range crashed {
		s := opened(t, fs, "data")
		if content, err := readObject(t, s, "whole"); content != "all of it" || err != nil {
			t.Errorf("the finished object gives %q, %v", content, err)
		}
		if _, err := readObject(t, s, "half"); !errors.Is(err, store.ErrGone) {
			t.Errorf("the unfinished object gives %v", err)
		}
		expectNothingIncoming(t, s)
	}
}

func TestAnObjectLeavesTheReserveFree(t *testing.T) {
	disk := &gaugedDisk{FS: vfs.NewMem()}
	disk.free.Store(reserve + 4<<20)
	s := opened(t, disk, "data")
	unread := iotest.ErrReader(errors.New("the body was read"))
	if _, err := s.Storage().Create(t.Context(), store.NewObject{Name: "big", Size: 5 << 20}, unread); !errors.Is(err, store.ErrFull) {
		t.Errorf("an object that is too big gives %v", err)
	}
	fill := meanwhile(func() { disk.free.Store(reserve) })
	body := io.MultiReader(strings.NewReader("start"), fill, strings.NewReader(strings.Repeat("x", 2*spaceCheckInterval)))
	if err := createObject(t, s, "growing", body); !errors.Is(err, store.ErrFull) {
		t.Errorf("an object on a disk that fills up gives %v", err)
	}
	expectNothingIncoming(t, s)
}

func TestADamagedObjectIsNotReadAndHidesNoOther(t *testing.T) {
	s := opened(t, vfs.Default, t.TempDir())
	for name, damage := range map[string]func(string) string{
		"intact":    func(file string) string { return file },
		"changed":   func(file string) string { return strings.Replace(file, "content", "CONTENT", 1) },
		"shortened": func(file string) string { return file[:len(file)-1] },
		"emptied":   func(string) string { return "" },
	} {
		check(t, createObject(t, s, name, strings.NewReader("content")))
		path := s.objects.pathOf(fileNameOf(name))
		file, err := os.ReadFile(path)
		check(t, err)
		check(t, os.WriteFile(path, []byte(damage(string(file))), 0o600))
		if content, err := readObject(t, s, name); errors.Is(err, errDamaged) == (name == "intact") {
			t.Errorf("%s: got %q, %v", name, content, err)
		}
	}
	check(t, os.WriteFile(filepath.Join(s.path, objectsFolder, ".DS_Store"), nil, 0o600))
	if listed, err := s.Storage().List(t.Context(), "intact", ""); len(listed) != 1 || err != nil {
		t.Errorf("List gives %v, %v", listed, err)
	}
}
