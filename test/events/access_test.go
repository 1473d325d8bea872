package events

import (
	"strings"
	"testing"

	"github.com/ringkv/ringkv/test/site"

	"github.com/ringkv/ringkv/test/rig"
)

// TestAccess runs on tables, since a Lambda on memory makes no tokens.
// An admin operation needs a direct invocation with an admin token.
func TestAccess(t *testing.T) {
	t.Parallel()
	emulator := rig.StartEmulator(t)
	open := func(t *testing.T) container { return newContainer(site.OnTable(t, emulator)) }
	t.Run("an invocation is admin only by its token", func(t *testing.T) { adminByTokenAlone(open(t)) })
	t.Run("no message runs an admin operation", func(t *testing.T) { eachRouteTo(t, open, neverAdmin) })
	t.Run("a token in a message binds it", func(t *testing.T) { eachRouteTo(t, open, boundByToken) })
}

func (c container) grant(name, access, prefix string) string {
	c.Helper()
	return c.invoke(encode(object{"op": "token.create", "name": name, "access": access, "prefix": prefix, "token": adminToken})).Data.Token
}

func adminOperations() []string {
	return []string{
		`{"op":"token.create","name":"new","access":"admin"}`, `{"op":"token.list"}`, `{"op":"token.revoke","name":"writer"}`,
		`{"op":"index.create","name":"i","prefix":"p","field":"f"}`, `{"op":"index.list"}`, `{"op":"index.drop","name":"i"}`,
		`{"op":"purge","all":true}`,
	}
}

// keepsItsState checks that nothing that try sends has an admin operation's effect.
func (c container) keepsItsState(try func(operation, writer string)) {
	c.Helper()
	c.invoke(put("k", "v"))
	writer := c.grant("writer", "write", "k")
	for _, operation := range adminOperations() {
		try(operation, writer)
	}
	c.holds("k", "v")
	tokens := c.invoke(with(`{"op":"token.list"}`, "token", adminToken)).Data.Tokens
	indexes := c.invoke(with(`{"op":"index.list"}`, "token", adminToken)).Data.Indexes
	if len(tokens) != 1 || tokens[0].Name != "writer" || len(indexes) != 0 {
		c.Errorf("the tokens are %v and the indexes %v", tokens, indexes)
	}
}

func adminByTokenAlone(c container) {
	c.keepsItsState(func(operation, writer string) {
		c.fails(operation, "forbidden")
		c.fails(with(operation, "token", writer), "forbidden")
		c.fails(with(operation, "token", "wrong"), "unauthorized")
		c.fails(group("batch", operation), "invalid")
		c.fails(busEvent("aws.events", "Scheduled Event", Message{"1", operation}), "invalid")
	})
	c.invoke(with(`{"op":"purge","all":true}`, "token", adminToken))
	c.holds("k", absent)
}

func neverAdmin(s *sender) {
	s.keepsItsState(func(operation, writer string) {
		s.refused(operation, "invalid")
		s.refused(with(operation, "token", writer), "invalid")
		s.refused(with(operation, "token", adminToken), "invalid")
		s.refused(group("txn", operation), "invalid")
	})
}

func boundByToken(s *sender) {
	writer, reader := s.grant("writer", "write", "mine:"), s.grant("reader", "read", "mine:")
	s.send(with(put("mine:k", "v"), "token", writer))
	s.refused(with(put("other", "no"), "token", writer), "forbidden")
	s.refused(with(`{"op":"maintain"}`, "token", reader), "forbidden")
	s.refused(with(put("mine:k", "no"), "token", reader), "forbidden")
	s.refused(with(put("mine:k", "no"), "token", "wrong"), "unauthorized")
	s.refused(with(put("mine:k", "no"), "token", ""), "unauthorized")
	// One member that fails is enough to fail the message.
	s.refused(with(group("batch", incr("mine:n"), incr("other")), "token", writer), "forbidden")
	s.holds("mine:k", "v")
	s.holds("mine:n", "1")
	s.holds("other", absent)
	if log := s.lambda.Log(); strings.Contains(log, writer) || strings.Contains(log, reader) {
		s.Error("the log holds a token")
	}
}
