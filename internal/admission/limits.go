package admission

const (
	// SmallBytes is the most that a body or a reply may have and not be counted.
	SmallBytes = 64 << 10
	// The larger ones may take IdentityBytes for one identity, and ServerBytes for all.
	IdentityBytes = 64 << 20
	ServerBytes   = IdentityBytes * 3 / 2
	// A write's reply cannot be refused, so it may pass both. Past OverdrawnBytes
	// no write starts whose reply could be large.
	OverdrawnBytes = 2 * IdentityBytes

	// maxRunning reads run at once, and as many writes whose reply could be large.
	maxRunning = 32
	// maxEncoding replies that could be large are encoded at once, and no more than one per processor.
	// As many watchers read what woke them.
	maxEncoding = 8
)

// Limits are the caps that follow from a server's connections.
type Limits struct {
	// Requests may be in flight, and IdentityRequests of them for one identity.
	Requests, IdentityRequests int
	// Watchers may wait for changes, and IdentityWatchers of them for one identity.
	// They do not count as requests meanwhile.
	Watchers, IdentityWatchers int
	// Transfers of large values may be under way, and IdentityTransfers of them for one identity.
	// They do not count as requests either.
	Transfers, IdentityTransfers int
}

// LimitsFor shares out a server's connections, so that no identity can take all.
func LimitsFor(connections int) Limits {
	return Limits{
		Requests:          min(1536, connections*2/3),
		IdentityRequests:  min(1024, connections/2),
		Watchers:          connections / 3,
		IdentityWatchers:  connections / 4,
		Transfers:         min(256, connections/8),
		IdentityTransfers: min(64, connections/16),
	}
}
