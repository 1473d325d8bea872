package server

// processLimits gives the highest caps, since Windows lets a process have 16 million handles.
func processLimits() (limits, error) { return limitsFor(1 << 24), nil }
