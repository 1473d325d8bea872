package deploy

import "golang.org/x/mod/semver"

// versionOutput is the output in which a stack records the version that deployed it.
// A stack that the SAM CLI deployed last has none.
const versionOutput = "Version"

// checkVersion refuses to put older functions on a stack, whose data they may be unable to open.
// Builds from a clone differ only after the "+", and so count as the same version.
func (d Deployment) checkVersion(s stack) error {
	deployed := s.outputs[versionOutput]
	switch {
	case d.AllowDowngrade || !semver.IsValid(deployed):
		return nil
	case !semver.IsValid(d.Version):
		return refusalf("the stack %s runs %s, and this build, %s, may be older. %s", s.name, deployed, d.Version, downgradeHint)
	case semver.Compare(d.Version, deployed) < 0:
		return refusalf("the stack %s runs %s, which is newer than this %s. %s", s.name, deployed, d.Version, downgradeHint)
	}
	return nil
}

const downgradeHint = "To deploy it anyway, add --allow-downgrade (to make deploy, ALLOW_DOWNGRADE=1)"
