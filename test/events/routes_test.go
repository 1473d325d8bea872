package events

import (
	"fmt"
	"strings"
	"testing"
)

// A route is one way for a message to reach the function.
type route struct {
	name  string
	event func(Message) string
	// partial routes report a failed message under its id. The others fail the invocation.
	partial bool
}

func topicEnvelope(m Message) string { return encode(notification(m)) }

func routes() []route {
	queued := func(envelope func(Message) string) func(Message) string {
		return func(m Message) string { return SQS(Message{m.ID, envelope(m)}) }
	}
	return []route{
		{"sqs", func(m Message) string { return SQS(m) }, true},
		{"fifo", func(m Message) string { return FIFO(m) }, true},
		{"kinesis", func(m Message) string { return Kinesis(m) }, true},
		{"sns", SNS, false},
		{"eventbridge", EventBridge, false},
		{"sns in sqs", queued(topicEnvelope), true},
		{"eventbridge in sqs", queued(EventBridge), true},
		{"eventbridge in sns in sqs", queued(func(m Message) string { return topicEnvelope(Message{m.ID, EventBridge(m)}) }), true},
	}
}

// A sender sends messages by one route, to a container of its own.
type sender struct {
	container
	route
	count int
}

func eachRoute(t *testing.T, run func(*sender)) {
	t.Parallel()
	eachRouteTo(t, inMemory, run)
}

func eachRouteTo(t *testing.T, open func(*testing.T) container, run func(*sender)) {
	for _, r := range routes() {
		t.Run(r.name, func(t *testing.T) { run(&sender{container: open(t), route: r}) })
	}
}

func (s *sender) next(body string) Message {
	s.count++
	return Numbered(s.count, body)[0]
}

// deliver sends a message that must not come again.
func (s *sender) deliver(m Message) {
	s.Helper()
	if s.partial {
		s.reports(s.event(m))
	} else {
		s.invoke(s.event(m))
	}
}

func (s *sender) send(body string) Message {
	s.Helper()
	m := s.next(body)
	s.deliver(m)
	return m
}

// refused sends a message that must fail, and be logged, with a code.
func (s *sender) refused(body, code string) {
	s.Helper()
	m := s.next(body)
	if s.partial {
		s.reports(s.event(m), m)
	} else {
		s.fails(s.event(m), code)
	}
	if s.Failed() {
		s.FailNow() // There may be no line to wait for.
	}
	if line := s.logged(m.ID); line["code"] != code {
		s.Errorf("%s: logged %v, want the code %s", body, line, code)
	}
}

func TestAMessageCarriesEveryWrite(t *testing.T) {
	eachRoute(t, func(s *sender) {
		s.send(put("k", `"é" <&>`))
		s.holds("k", `"é" <&>`)
		s.send(`{"op":"put","key":"json","value":{"n":12345678901234567890.10}}`)
		s.holds("json", `{"n":12345678901234567890.10}`)
		s.send(`{"op":"touch","key":"k","ttl":"1h"}`)
		if s.invoke(`{"op":"get","key":"k"}`).Data.Expires == "" {
			s.Error("touch set no expiry")
		}
		patch := s.send(`{"op":"patch","key":"doc","upsert":true,"merge":{"a":"b"},"add":{"n":2}}`)
		s.deliver(patch)
		s.holds("doc", `{"a":"b","n":2}`)
		s.send(`{"op":"delete","key":"k"}`)
		s.holds("k", absent)
		s.send(incr("n"))
		s.send(group("txn", incr("n"), incr("n")))
		s.send(group("batch", incr("n"), incr("n")))
		s.send(`{"op":"maintain"}`)
		s.holds("n", "5")
	})
}

func TestAMessageCarriesNothingElse(t *testing.T) {
	eachRoute(t, func(s *sender) {
		s.send(put("k", "v"))
		for _, body := range []string{
			`{"op":"get","key":"k"}`, `{"op":"check","key":"k","if":"present"}`, `{"op":"list"}`, `{"op":"ring"}`,
			`{"op":"purge","prefix":"k"}`, `{"op":"query","index":"i","eq":1}`, `{"op":"frobnicate"}`,
			`{"op":"revert","key":"k"}`, `{"op":"changes","key":"k"}`, `{"key":"k"}`, `{}`,
		} {
			s.refused(body, "invalid")
		}
		s.holds("k", "v")
	})
}

func TestAMessagePassesTheChecksOfHTTP(t *testing.T) {
	eachRoute(t, func(s *sender) {
		s.refused(with(put("k", "v"), "tll", "1h"), "invalid")
		s.refused(`{"op":"put","key":"k","value":null}`, "invalid")
		s.refused(put(strings.Repeat("k", 513), "v"), "too_large")
		s.holds("k", absent)
	})
}

// A message that gets 404, 409 or 412 has its answer, and is done.
func TestAnAnswerIsLoggedAndNotTriedAgain(t *testing.T) {
	eachRoute(t, func(s *sender) {
		s.send(put("k", "text"))
		for body, code := range map[string]string{
			`{"op":"touch","key":"missing","ttl":1}`: "not_found",
			incr("k"):                                "not_a_number",
			with(put("k", "no"), "if", "absent"):     "condition_failed",
			group("batch", incr("n"), incr("k")):     "not_a_number",
		} {
			line := s.logged(s.send(body).ID)
			if line["code"] != code || line["MessageRefusals"] != 1.0 || !strings.Contains(fmt.Sprint(line["_aws"]), "MessageRefusals") {
				s.Errorf("%s: logged %v, want %s counted in MessageRefusals", body, line, code)
			}
		}
		s.holds("k", "text")
		s.holds("n", "1")
	})
}

func TestASchedulesEventMeansMaintain(t *testing.T) {
	c := inMemory(t)
	c.invoke(busEvent("aws.events", "Scheduled Event", Message{"1", `{}`}))
	c.lambda.AwaitLog(t, `"done":true`)
}

func TestAChangeEventIsNoCommand(t *testing.T) {
	c := inMemory(t)
	c.invoke(put("k", "v"))
	for _, key := range []string{"k", `{"op":"delete","key":"k"}`} {
		change := busEvent("ringkv", "Key Changed", Message{"1", encode(object{"key": key})})
		c.fails(change, "invalid")
		c.reports(SQS(Message{"2", change}), Message{ID: "2"})
	}
	c.holds("k", "v")
}

func TestAnUnknownEventSaysWhatWasExpected(t *testing.T) {
	c := inMemory(t)
	for _, event := range []string{
		`{}`, `[]`, `null`, `7`, `"put"`, `{"key":"k","value":"v"}`, `{"detail":` + put("k", "v") + `}`,
		`{"Records":[]}`, `{"Records":null}`, `{"Records":7}`, `{"Records":[null]}`, `{"Records":[{}]}`,
		`{"Records":[{"eventSource":"aws:s3"}]}`, `{"Records":[{"eventSource":"aws:dynamodb"}]}`,
		`{"Records":[{"eventSource":"aws:sqs","messageId":"1","body":` + encode(put("k", "v")) + `},{"eventSource":"aws:s3"}]}`,
	} {
		message := c.fails(event, "invalid")
		for _, expected := range []string{`"op"`, "SQS", "SNS", "Kinesis", "EventBridge"} {
			if !strings.Contains(message, expected) {
				t.Errorf("%s: %q does not name %s", event, message, expected)
			}
		}
	}
	c.holds("k", absent)
}
