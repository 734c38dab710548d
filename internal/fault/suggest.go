package fault

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Unknown is the error for a name that is not among the valid ones. It offers
// the nearest spelling, and lists them all when they are few.
func Unknown(what, name string, valid []string) error {
	const longestName, longestList = 100, 24
	if len(name) > longestName {
		name = strings.ToValidUTF8(name[:longestName], "") + "…"
	}
	message := fmt.Sprintf("unknown %s %q", what, name)
	nearest, least := "", 0
	for _, candidate := range valid {
		d := levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(candidate))
		if nearest == "" || d < least {
			nearest, least = candidate, d
		}
	}
	if nearest != "" {
		message += fmt.Sprintf("; the nearest is %q", nearest)
	}
	if len(valid) > 1 && len(valid) <= longestList {
		message += " (choose from " + strings.Join(valid, ", ") + ")"
	}
	return Input("%s", message)
}
