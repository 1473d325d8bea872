package httpapi

import (
	"crypto/sha256"
	"encoding/hex"
	"net/http"

	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/base/wire"
)

// root serves the listing, under an ETag of its bytes so that polling gets 304.
func (x *exchange) root() error {
	if err := x.allow(http.MethodGet, http.MethodHead); err != nil {
		return err
	}
	query, err := x.query()
	if err != nil {
		return err
	}
	o := &op.List{MaxAge: maxAge(x.header("Cache-Control"))}
	if err := op.FillFromQuery(o, query); err != nil {
		return err
	}
	page, err := x.do(o)
	if err != nil {
		return err
	}
	x.tellAge(o.MaxAge, page.(*op.Page).Age)
	body, err := wire.Marshal(envelope{page})
	if err != nil {
		return err
	}
	sum := sha256.Sum256(body)
	version := hex.EncodeToString(sum[:16])
	x.w.Header().Set("ETag", `"`+version+`"`)
	if answered, err := x.readConditions(version, nil); answered || err != nil {
		return err
	}
	return x.sendBytes(http.StatusOK, body)
}
