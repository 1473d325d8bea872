package memory

// Size returns the bytes that the store holds, as Options.MaxBytes counts them.
func (s *Store) Size() int64 { return s.used.Load() }

// Share implements store.Measurer.
func (s *Store) Share(space string) float64 {
	var part, all int64
	for name, sh := range *s.shards.Load() {
		sh.mu.RLock()
		bytes := sh.bytes
		sh.mu.RUnlock()
		all += bytes
		if name.Space == space {
			part += bytes
		}
	}
	return float64(part) / float64(max(all, 1))
}
