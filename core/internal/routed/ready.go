package routed

import (
	"context"

	"github.com/ringkv/ringkv/core/internal/catalog"
)

// LayoutWhere is for work that needs a definition to be ready. If by the leased catalog
// it is not, another process may just have made it so, and the latest catalog decides.
func (s *Store) LayoutWhere(ctx context.Context, ready func(*catalog.Layout) error) (*catalog.Layout, error) {
	l, err := s.Layout(ctx)
	if err != nil || ready(l) == nil {
		return l, err
	}
	l, err = s.LatestLayout(ctx)
	if err != nil {
		return nil, err
	}
	return l, ready(l)
}
