package main

import (
	"strings"
	"testing"
)

func TestNoticesCoverWhatIsLinkedAndNothingElse(t *testing.T) {
	var out strings.Builder
	if err := write(&out); err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]bool{
		"Go runtime and standard library: LICENSE": true, "github.com/mattn/go-sqlite3 v": true, "SIL OPEN FONT LICENSE": true,
		"Bigelow & Holmes": true, "The FreeType Project LICENSE": true, "Cephes-LICENSE": true, "Natural Earth": true,
		"chromedp": false, "GNU GENERAL PUBLIC LICENSE": false,
	} {
		if strings.Contains(out.String(), text) != want {
			t.Errorf("%q should be present: %t", text, want)
		}
	}
}

func TestAModuleWithoutALicenceIsRefused(t *testing.T) {
	if _, err := (module{Path: "example.org/bare", Dir: t.TempDir()}).licences(nil); err == nil {
		t.Error("no error")
	}
}
