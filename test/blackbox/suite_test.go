// Package blackbox checks the built programs from outside, against the API reference.
//
// A subject is a file with a line in runSuite; a front is a Test that calls runSuite.
// The fronts are ringkv serve, the built Lambda under AWS's Runtime Interface Emulator with each kind of
// gateway event, and sam local.
package blackbox

import (
	"crypto/sha256"
	"fmt"
	"testing"

	"github.com/ringkv/ringkv/test/rig"
)

const (
	adminToken    = "blackbox-admin-token"
	allowedOrigin = "https://app.example.com"
	inMemory      = "KV_STORE=memory"
)

// quirks are what a front does to a request before ringkv sees it.
type quirks struct {
	// damagedKeys can be reached only through /_/b64/.
	damagedKeys []string
	// decodesPath and textBodies mean that bytes which are not UTF-8 arrive as U+FFFD.
	decodesPath, textBodies bool
	// refusesTokens is true of a Lambda on memory, where a token would live in one container.
	refusesTokens bool
}

// guarded returns the settings that runSuite expects, then the given ones.
func guarded(settings ...string) []string {
	return append([]string{
		fmt.Sprintf("KV_ADMIN_TOKEN_SHA256=%x", sha256.Sum256([]byte(adminToken))),
		"KV_CORS_ORIGINS=" + allowedOrigin,
		"KV_NODES=red,green,blue",
	}, settings...)
}

// runSuite runs every subject in turn on one server. Each subject keeps to keys of its own.
func runSuite(t *testing.T, server *rig.Server, q quirks) {
	c := connect(t, server)
	c.quirks, c.token = q, adminToken
	type subject struct {
		name string
		run  func(*testing.T, client)
	}
	subjects := []subject{
		{"RoundTrip", testRoundTrip},
		{"Keys", testKeys},
		{"BinaryKeys", testBinaryKeys},
		{"Values", testValues},
		{"TextBodies", testTextBodies},
		{"Headers", testHeaders},
		{"Conditions", testConditions},
		{"Expiry", testExpiry},
		{"Operations", testOperations},
		{"Incr", testIncr},
		{"Touch", testTouch},
		{"Check", testCheck},
		{"Txn", testTxn},
		{"Batch", testBatch},
		{"List", testList},
		{"ListByGET", testListByGET},
		{"DamagedCursors", testDamagedCursors},
		{"Folders", testFolders},
		{"Count", testCount},
		{"PatchMethod", testPatchMethod},
		{"Patch", testPatch},
		{"Current", testCurrent},
		{"Purge", testPurge},
		{"Idempotency", testIdempotency},
		{"IdempotentGroups", testIdempotentGroups},
		{"ReplyLimit", testReplyLimit},
		{"RefusedGroups", testRefusedGroups},
		{"Ring", testRing},
		{"Arcs", testArcs},
		{"WhoAmI", testWhoAmI},
		{"Console", testConsole},
		{"TerraformState", testTerraformState},
		{"TerraformLock", testTerraformLock},
		{"BadTerraformRequests", testBadTerraformRequests},
		{"BadInput", testBadInput},
		{"BadIndexes", testBadIndexes},
		{"BadJournalRequests", testBadJournalRequests},
		{"BadTuples", testBadTuples},
		{"Limits", testLimits},
		{"Tokens", testTokens},
		{"CORS", testCORS},
		{"ReadsWithAnAge", testReadsWithAnAge},
		{"Maintain", testMaintain},
		{"Log", testLog},
		{"GoClient", testGoClient},
	}
	if !q.refusesTokens {
		subjects = append(subjects, []subject{
			{"ScopedWhoAmI", testScopedWhoAmI},
			{"TokenLife", testTokenLife},
			{"TokenExpiry", testTokenExpiry},
			{"Rotation", testRotation},
			{"EndOfAGrace", testEndOfAGrace},
			{"BadRotations", testBadRotations},
			{"DefaultTTL", testDefaultTTL},
			{"BadTokens", testBadTokens},
			{"Levels", testLevels},
			{"Scope", testScope},
			{"ScopeOfRanges", testScopeOfRanges},
			{"ScopeOfGroups", testScopeOfGroups},
			{"IdempotencyPerToken", testIdempotencyPerToken},
			{"TerraformTokens", testTerraformTokens},
			{"PurgeLog", testPurgeLog},
			{"AdminLog", testAdminLog},
			{"Journal", testJournal},
			{"Grants", testGrants},
			{"MintedTokens", testMintedTokens},
			{"Rate", testRate},
			{"TrustedIssuer", testTrustedIssuer},
			{"PublicReads", testPublicReads},
		}...)
	}
	// On a table a build takes minutes, so test/indexes runs it with a clock of its own.
	if !q.refusesTokens && c.health().Store != "dynamodb" {
		subjects = append(subjects, subject{"Indexes", testIndexes}, subject{"FailedIndex", testFailedIndex})
		subjects = append(subjects, subject{"TuplesAndArrays", testTuplesAndArrays}, subject{"Pattern", testPattern})
	}
	if c.health().Store == "dynamodb" {
		subjects = append(subjects, subject{"StartingJournal", testStartingJournal})
	}
	subjects = append(subjects, subject{"PurgeAll", testPurgeAll}) // It takes the others' keys too.
	for _, subject := range subjects {
		t.Run(subject.name, func(t *testing.T) { subject.run(t, c.in(t)) })
	}
}

func TestServe(t *testing.T) {
	t.Parallel()
	for _, engine := range []string{"memory", "disk", "dynamodb"} {
		t.Run(engine, func(t *testing.T) {
			t.Parallel()
			if testing.Short() && engine != "memory" {
				t.Skip("-short runs the suite on one front")
			}
			settings := []string{"KV_STORE=" + engine}
			if engine == "dynamodb" {
				settings = onJournaledTable(t)
			}
			server := rig.Serve(t, guarded(settings...)...)
			if got := connect(t, server).health().Store; got != engine {
				t.Fatalf("the store is %q", got)
			}
			runSuite(t, server, quirks{})
		})
	}
}

func TestLambda(t *testing.T) {
	t.Parallel()
	httpAPI := quirks{damagedKeys: []string{"/a", "a//b", "a?b"}, decodesPath: true, textBodies: true}
	for name, front := range map[string]struct {
		gateway rig.Gateway
		quirks  quirks
	}{
		"RESTAPI":     {rig.Gateway{Shape: rig.RESTAPI, Stage: "prod"}, quirks{damagedKeys: []string{"/a"}}},
		"HTTPAPI":     {rig.Gateway{Shape: rig.HTTPAPI}, httpAPI},
		"FunctionURL": {rig.Gateway{Shape: rig.FunctionURL}, quirks{textBodies: true}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			runSuite(t, front.gateway.Start(t, rig.StartLambda(t, guarded(onJournaledTable(t)...)...)), front.quirks)
		})
	}
}

func TestLambdaOnMemory(t *testing.T) {
	t.Parallel()
	server := rig.Gateway{Shape: rig.FunctionURL}.Start(t, rig.StartLambda(t, guarded(inMemory)...))
	runSuite(t, server, quirks{textBodies: true, refusesTokens: true})
}
