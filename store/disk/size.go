package disk

import "context"

// Size returns the bytes of the folder's files, which include what is yet to be compacted
// away. It leaves out what it cannot read, such as a file that has just been removed.
func (s *Store) Size() (total int64) {
	// Pebble's own figure counts the write-ahead log only once that is full.
	names, _ := s.fs.List(s.path)
	for _, name := range names {
		if info, err := s.fs.Stat(s.fs.PathJoin(s.path, name)); err == nil && !info.IsDir() {
			total += info.Size()
		}
	}
	_ = s.objects.eachFile(func(fileName string) error {
		if info, err := s.fs.Stat(s.objects.pathOf(fileName)); err == nil {
			total += info.Size()
		}
		return nil
	})
	return total
}

// Share implements store.Measurer. It goes by the tables, so it does not see the
// latest writes, and counts deleted entries until they are merged. It is 0 if they cannot be read.
func (s *Store) Share(space string) float64 {
	if s.enter(context.Background()) != nil {
		return 0
	}
	defer s.leave()
	under := func(prefix []byte) float64 {
		size, _ := s.db.EstimateDiskUsage(prefix, prefixEnd(prefix))
		return float64(size)
	}
	all := under([]byte{entryTag}) + under([]byte{queueTag}) + under([]byte{timerTag})
	if all == 0 {
		return 0
	}
	// The queue is in order of time, and has a row of the same size for each timer.
	entries := spacePrefix(space)
	return min(1, (under(entries)+2*under(timerKey(entries)))/all)
}
