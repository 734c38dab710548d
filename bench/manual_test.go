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

var (
	// codeBlock holds the file name that introduces a block, if any, then its language and text.
	codeBlock = regexp.MustCompile("(?s)(?:`([^`]+)`:\\s+)?```(\\w+)\r?\n(.*?)```")
	trains    = regexp.MustCompile(`^bench (run|check|winners) `)
	// These need a server, a cluster or a GPU, or run until they are stopped. Package cli parses them.
	cannotRun = regexp.MustCompile(`^bench (serve|submit|speed)\b|--mlflow|--engine cuda`)
)

// TestManualCommands follows the tutorial on a made-up catalogue, and then the
// other pages in the same folder. Only the training is shortened.
func TestManualCommands(t *testing.T) {
	// What must hold after a command, besides its success.
	checks := map[string]string{
		"bench report": "stdout '^KDE '\nstdout '^RMF-OT '\nstdout '^Floor '\nstdout '^Noise '",
		"bench sample 10 -n 5000 --out samples.csv": "grep '^latitude,longitude$' samples.csv\ngrep -count=5001 , samples.csv",
		"bench density 1 2.5_month.csv --lowest 10": "stdout '^latitude,longitude,log_density$'\nstdout -count=11 '\\n'",
	}
	var script, files strings.Builder
	for _, page := range []string{"tutorial", "running", "reports", "own-method", "gate", "hardware", "experiments", "data"} {
		text, err := os.ReadFile(filepath.Join("..", "docs", page+".md"))
		if err != nil {
			t.Fatal(err)
		}
		for _, block := range codeBlock.FindAllStringSubmatch(string(text), -1) {
			name, language, lines := block[1], block[2], block[3]
			if language == "toml" && name != "" {
				fmt.Fprintf(&files, "-- %s --\n%s", name, lines)
			}
			for command := range strings.Lines(lines) {
				command, _, _ = strings.Cut(command, " #")
				if command = strings.TrimSpace(command); !strings.HasPrefix(command, "bench ") || cannotRun.MatchString(command) {
					continue
				}
				fmt.Fprintf(&script, "%s\n%s\n", scripted(command), checks[command])
				delete(checks, command)
			}
		}
	}
	for command := range checks {
		t.Errorf("the manual no longer has %q", command)
	}
	script.WriteString("grep PNG samples.png\ngrep PNG density.png\ngrep PNG steps.png\ngrep Ours table1.tex\n")

	files.WriteString("-- 2.5_month.csv --\ntime,latitude,longitude,depth,mag,place\n")
	for i := range 100 {
		fmt.Fprintf(&files, "2020-01-01T00:00:%02d.000Z,%.2f,%.2f,10,4.5,\"%d km N of Here, There\"\n", i%60, float64(i)*0.7-50, float64(i%9)-75.5, i)
	}
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "manual.txtar"), []byte(script.String()+files.String()), 0o666); err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, scriptParams(dir))
}

func scripted(command string) string {
	if trains.MatchString(command) {
		command += " --set train.steps=10 --set train.batch=32 --set network.width=16 --set network.layers=3"
	}
	return "exec " + command
}

func TestManualLinks(t *testing.T) {
	link := regexp.MustCompile(`\]\(([^)#:]*)(?:#([^)]*))?\)`) // an address on the web has a colon
	heading, punctuation := regexp.MustCompile(`(?m)^#+ (.*)$`), regexp.MustCompile(`[^\pL\pN _-]`)
	anchors, texts := map[string]bool{}, map[string]string{}
	for _, pattern := range []string{"../*.md", "../docs/*.md", "../docs/*/*.md"} {
		pages, _ := filepath.Glob(pattern) // only a bad pattern is an error
		for _, page := range pages {
			text, err := os.ReadFile(page)
			if err != nil {
				t.Fatal(err)
			}
			texts[page] = codeBlock.ReplaceAllString(string(text), "")
			for _, h := range heading.FindAllStringSubmatch(texts[page], -1) {
				anchors[page+"#"+strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(h[1]), ""), " ", "-")] = true
			}
		}
	}
	if len(anchors) == 0 {
		t.Fatal("found no pages")
	}
	for page, text := range texts {
		for _, l := range link.FindAllStringSubmatch(text, -1) {
			target, anchor := page, l[2]
			if l[1] != "" {
				target = filepath.Join(filepath.Dir(page), l[1])
			}
			if _, err := os.Stat(target); err != nil || anchor != "" && !anchors[target+"#"+anchor] {
				t.Errorf("%s: the link %s leads nowhere", page, l[0][1:])
			}
		}
	}
}
