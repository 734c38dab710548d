package store

import (
	"database/sql/driver"
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"time"
)

// A Float is a number that survives JSON: a plain number if it is finite, and
// otherwise the string "NaN", "Infinity" or "-Infinity", which Python's float
// and JavaScript's Number both read.
type Float float64

// Floats converts metrics for JSON. The result is never nil.
func Floats(metrics map[string]float64) map[string]Float {
	floats := make(map[string]Float, len(metrics))
	for name, value := range metrics {
		floats[name] = Float(value)
	}
	return floats
}

// String gives the shortest text that reads back as the same number.
func (f Float) String() string {
	switch size := math.Abs(float64(f)); {
	case math.IsInf(size, 0) && f > 0:
		return "Infinity"
	case math.IsInf(size, 0):
		return "-Infinity"
	case size == 0 || size >= 1e-6 && size < 1e21:
		return strconv.FormatFloat(float64(f), 'f', -1, 64)
	}
	return strconv.FormatFloat(float64(f), 'g', -1, 64)
}

// MarshalJSON implements json.Marshaler.
func (f Float) MarshalJSON() ([]byte, error) {
	if math.IsNaN(float64(f)) || math.IsInf(float64(f), 0) {
		return strconv.AppendQuote(nil, f.String()), nil
	}
	return []byte(f.String()), nil
}

// UnmarshalJSON reads what MarshalJSON writes, and null as NaN.
func (f *Float) UnmarshalJSON(text []byte) error {
	switch string(text) {
	case `"NaN"`, "null":
		*f = Float(math.NaN())
	case `"Infinity"`:
		*f = Float(math.Inf(1))
	case `"-Infinity"`:
		*f = Float(math.Inf(-1))
	default:
		return json.Unmarshal(text, (*float64)(f))
	}
	return nil
}

// SettingText spells a value of Settings: a string as it is, anything else as JSON.
func SettingText(value any) string {
	switch value := value.(type) {
	case string:
		return value
	case float64:
		return Float(value).String()
	}
	text, _ := json.Marshal(value) // it came from JSON
	return string(text)
}

// measured scans a value of a metric or curve. SQLite stores NaN as NULL.
type measured float64

func (m *measured) Scan(source any) error {
	switch value := source.(type) {
	case float64:
		*m = measured(value)
	case nil:
		*m = measured(math.NaN())
	default:
		return fmt.Errorf("%v is not a number", source)
	}
	return nil
}

// jsonText keeps a value in a column as JSON, and nil as an empty list. To scan,
// it must hold a pointer, whose target NULL leaves as it is.
type jsonText struct{ value any }

func (j jsonText) Value() (driver.Value, error) {
	text, err := json.Marshal(j.value)
	if string(text) == "null" {
		return "[]", nil
	}
	return string(text), err
}

func (j jsonText) Scan(source any) error {
	text, ok := source.(string)
	if !ok {
		return nil
	} else if text == "[]" {
		text = "null"
	}
	return json.Unmarshal([]byte(text), j.value)
}

// timeText keeps a time in a column as text that sorts, and the zero time as NULL.
type timeText struct{ at *time.Time }

func (t timeText) Value() (driver.Value, error) {
	if t.at.IsZero() {
		return nil, nil
	}
	return t.at.UTC().Format("2006-01-02T15:04:05.000000Z"), nil
}

func (t timeText) Scan(source any) (err error) {
	*t.at = time.Time{}
	if text, ok := source.(string); ok {
		*t.at, err = time.Parse(time.RFC3339, text)
	}
	return err
}

// now is the time as the store would give it back.
func now() time.Time { return time.Now().UTC().Truncate(time.Microsecond) }
