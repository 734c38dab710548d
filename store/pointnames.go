package store

import "strings"

// RunPointNames lists the names under which Claim.SavePoints has kept points of a run.
func (s *Store) RunPointNames(runKey string) (names []string, err error) {
	files, err := list(s.RunFolder(runKey))
	for _, file := range files {
		if name, ok := strings.CutPrefix(file, pointsPrefix); ok {
			names = append(names, strings.TrimSuffix(name, extension))
		}
	}
	return names, err
}
