package server

import "time"

// The time-outs bound how long a stalled client holds what it was admitted to.
const (
	headerTimeout  = 10 * time.Second
	requestTimeout = 30 * time.Second
	// replyTimeout runs from the request's headers, so it covers the longest wait for changes.
	replyTimeout = 60 * time.Second
	idleTimeout  = 2 * time.Minute
	// crowdedIdleTimeout applies while no further connection can be accepted.
	crowdedIdleTimeout = time.Second
	stopTimeout        = 10 * time.Second
)

// limits are the caps that follow from how many descriptors the process may open.
type limits struct {
	// storeFiles are kept for the engine: its files, or its connections to AWS.
	storeFiles  int
	connections int
}

func limitsFor(descriptors int) limits {
	const spare = 32 // the listener, the standard streams, certificates, a snapshot
	l := limits{storeFiles: min(1000, descriptors/4)}
	l.connections = max(6, min(8192, descriptors-l.storeFiles-spare))
	return l
}
