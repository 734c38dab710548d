package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestTutorial runs the commands of docs/tutorial.md on its experiment file and
// a made-up catalogue. Only the training is shortened.
func TestTutorial(t *testing.T) {
	page, err := os.ReadFile(filepath.Join("..", "docs", "tutorial.md"))
	if err != nil {
		t.Fatal(err)
	}
	var script, files strings.Builder
	blocks := regexp.MustCompile("(?s)(?:`([^`]+)`:\\s+)?```(\\w+)\r?\n(.*?)```")
	for _, block := range blocks.FindAllStringSubmatch(string(page), -1) {
		name, language, text := block[1], block[2], block[3]
		if language == "toml" {
			fmt.Fprintf(&files, "-- %s --\n%s", name, text)
			continue
		}
		for command := range strings.Lines(text) {
			if command = strings.TrimSpace(command); strings.HasPrefix(command, "bench run ") {
				command += " --set train.steps=10 --set train.batch=32 --set network.width=16"
			}
			fmt.Fprintln(&script, "exec", command)
			if command == "bench report" {
				script.WriteString("stdout '^RMF '\nstdout '^Floor '\nstdout '^Noise '\n")
			}
		}
	}
	script.WriteString("grep PNG map.png\ngrep PNG steps.png\ngrep '^latitude,longitude$' samples.csv\ngrep -count=5001 , samples.csv\n")

	files.WriteString("-- 2.5_month.csv --\ntime,latitude,longitude,depth,mag,place\n")
	for i := range 100 {
		fmt.Fprintf(&files, "2020-01-01T00:00:%02d.000Z,%.2f,%.2f,10,4.5,\"%d km N of Here, There\"\n", i%60, float64(i)*0.7-50, float64(i%9)-75.5, i)
	}
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "tutorial.txtar"), []byte(script.String()+files.String()), 0o666); err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, scriptParams(dir))
}
