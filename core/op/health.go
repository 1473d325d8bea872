package op

// Health is the reply to GET /_/health.
type Health struct {
	Status string `json:"status"`
	// Store is the engine's name: memory, disk or dynamodb.
	Store   string `json:"store"`
	Version string `json:"version"`
	// Warning is set where each container has data of its own.
	Warning string `json:"warning,omitempty"`
}
