package pairs

func vectorStages() []stages { return nil }
