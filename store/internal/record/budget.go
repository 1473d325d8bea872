package record

// A Budget decides which values one read returns. The zero value allows all.
type Budget struct {
	// NoValues and MaxBytes are those of the store.Read or store.Range.
	NoValues bool
	MaxBytes int

	spent int
}

// spend reports whether the budget still covers a value, and if so counts it.
func (b *Budget) spend(size int) bool {
	if b.NoValues {
		return false
	}
	if b.MaxBytes > 0 && b.spent+size > b.MaxBytes {
		return false
	}
	b.spent += size
	return true
}
