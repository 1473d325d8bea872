package maintain

import "context"

// renewKeys is the chore that fetches the keys of the next trusted issuer that is due.
func (m *Maintainer) renewKeys(ctx context.Context) (status, error) {
	if m.Passive || m.RenewKeys == nil {
		return status{}, nil
	}
	renewed, err := m.RenewKeys(ctx)
	if !renewed || err != nil {
		return status{}, err
	}
	return status{pending: "renewing issuers' keys", advanced: true}, nil
}
