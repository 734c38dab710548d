package mlflow

import (
	"fmt"
	"hash/crc32"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/rmfbench/rmfbench/store"
)

// The limits of MLflow's API. Lengths are in characters there and in bytes here.
const (
	batchMetrics   = 1000
	batchParams    = 100
	longestKey     = 250
	longestValue   = 6000
	longestName    = 500 // of an experiment
	longestRunName = 250
)

// keyTag holds the run's key, by which a later export knows it.
const keyTag = "bench.key"

// A pair is a parameter or a tag.
type pair struct {
	Key   string `json:"key"`
	Value string `json:"value"`
}

type metric struct {
	Key       string      `json:"key"`
	Value     store.Float `json:"value"` // protobuf's JSON spells NaN and infinities the same way
	Timestamp int64       `json:"timestamp"`
	Step      int         `json:"step"`
}

// clip shortens text to at most n bytes of whole characters.
func clip(text string, n int) string {
	return strings.ToValidUTF8(text[:min(n, len(text))], "")
}

// safeKey is the name if every MLflow server takes it. Otherwise the characters
// that one would refuse become _, and a checksum keeps different names apart.
func safeKey(name string) string {
	key := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("_-. ", r) {
			return r
		}
		return '_'
	}, name)
	if key == name && key != "" && key[0] != '.' && len(key) <= longestKey {
		return key
	}
	suffix := fmt.Sprintf("-%08x", crc32.ChecksumIEEE([]byte(name)))
	return clip(strings.TrimLeft(key, "."), longestKey-len(suffix)) + suffix
}

// pairs lists the texts that are not empty, in order.
func pairs(texts map[string]string) (list []pair) {
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		if texts[name] != "" {
			list = append(list, pair{safeKey(name), clip(texts[name], longestValue)})
		}
	}
	return list
}

func params(r store.Run) []pair {
	texts := map[string]string{}
	for name, value := range r.Settings {
		texts[name] = store.SettingText(value)
	}
	texts["method"], texts["dataset"], texts["seed"] = r.Method, r.Dataset, strconv.FormatInt(r.Seed, 10)
	return pairs(texts)
}

func tags(r store.Run) []pair {
	return pairs(map[string]string{
		keyTag: r.Key, "bench.status": string(r.Status), "bench.error": r.Error,
		"bench.experiments": strings.Join(r.Experiments, ", "),
		"bench.data":        r.Data, "bench.code": r.Code, "bench.scorer": r.Scorer,
		"bench.engine": r.Engine, "bench.isa": r.ISA, "bench.cpu": r.CPU, "bench.threads": strconv.Itoa(r.Threads),
		"bench.dirty": strconv.FormatBool(r.Dirty), "bench.outside": strconv.FormatBool(r.Outside),
		"mlflow.source.git.commit": r.Commit,
	})
}

// metrics lists a run's numbers, each name's in step order. They all carry the
// time at which the run finished, so that sending one twice sends the same thing.
func metrics(r store.Run, curves store.Curves) (list []metric) {
	at := max(r.Finished.UnixMilli(), 0)
	final := map[string]float64{"seconds": r.Seconds, "train_seconds": r.TrainSeconds}
	maps.Copy(final, r.Metrics)
	for _, name := range slices.Sorted(maps.Keys(curves)) {
		key := safeKey(name)
		if _, taken := final[name]; taken { // or the curve's last point could pass for the result
			key = safeKey(name + "_curve")
		}
		for _, p := range curves[name] {
			list = append(list, metric{key, store.Float(p.Value), at, p.Step})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(final)) {
		list = append(list, metric{safeKey(name), store.Float(final[name]), at, r.Steps})
	}
	return list
}
