package cli

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/alecthomas/kong"
)

// TestManualCommandsParse covers every command line in the manual's code blocks, even those that no test can run.
func TestManualCommandsParse(t *testing.T) {
	pages, _ := filepath.Glob("../../docs/*.md") // only a bad pattern is an error
	line, word := regexp.MustCompile(`(?m)^(?: {4}|ssh .* )?bench ([^#\n]*)`), regexp.MustCompile(`'[^']*'|\S+`)
	parsed := 0
	for _, page := range append(pages, "../../README.md") {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		for _, command := range line.FindAllStringSubmatch(string(text), -1) {
			args := word.FindAllString(command[1], -1)
			for i := range args {
				args[i] = strings.Trim(args[i], "'")
			}
			parser := kong.Must(new(commands), kong.Embed(new(app)))
			if _, err := parser.Parse(args); err != nil {
				t.Errorf("%s: %s: %v", page, command[0], err)
			}
			parsed++
		}
	}
	if parsed == 0 {
		t.Error("found no command lines")
	}
}
