package store

// OpenOnNetwork is Open as on a network file system.
func OpenOnNetwork(path string) (*Store, error) { return openRemote(path, false) }

// OpenShardOnNetwork is OpenShard as on a network file system.
func OpenShardOnNetwork(path string) (*Store, error) { return openRemote(path, true) }

func openRemote(path string, shard bool) (*Store, error) {
	return open(path, func(s *Store) error {
		s.remote, s.shard = true, shard
		return s.prepare()
	})
}

// LimitPages makes the database as full as a disk would be at that size.
func (s *Store) LimitPages(n string) error {
	_, err := s.writer.Exec(`PRAGMA max_page_count = ` + n)
	return err
}
