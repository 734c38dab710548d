//go:build integration

package cli

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

// A browser is a tab of headless Chromium. Whatever fails in it ends the test.
type browser struct {
	t   *testing.T
	ctx context.Context

	mu                   sync.Mutex
	requests, complaints []string
}

// helpers may be used in the expressions of run and await.
const helpers = `const one = q => document.querySelector(q), all = q => [...document.querySelectorAll(q)],
	text = q => one(q)?.textContent ?? "", drawn = n => all("img.figure").filter(i => i.complete && i.naturalWidth > 0).length == n;`

func openBrowser(t *testing.T, address string) *browser {
	path, err := exec.LookPath("chromium")
	if err != nil {
		t.Fatalf("this test needs Chromium on the PATH (apt-get install chromium): %v", err)
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.WindowSize(1280, 900), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"), // Chromium itself stays off the network
		chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	b := &browser{t: t, ctx: ctx}
	b.check("starting Chromium", chromedp.Listen(ctx, func(event any) {
		b.mu.Lock()
		defer b.mu.Unlock()
		switch e := event.(type) {
		case *network.EventRequestWillBeSent:
			b.requests = append(b.requests, e.Request.URL)
		case *runtime.EventExceptionThrown:
			b.complaints = append(b.complaints, e.ExceptionDetails.Text)
		case *log.EventEntryAdded:
			b.complaints = append(b.complaints, e.Entry.Text)
		}
	}))
	b.check("opening "+address, chromedp.Do(ctx, chromedp.Navigate(address)))
	return b
}

func (b *browser) check(what string, err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatalf("%s: %v", what, err)
	}
}

func (b *browser) run(script string) bool {
	b.t.Helper()
	result, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool](fmt.Sprintf("{%s Boolean(eval(%q))}", helpers, script)))
	b.check(script, err)
	return result
}

// await waits until an expression is true.
func (b *browser) await(condition string) {
	b.t.Helper()
	for deadline := time.Now().Add(90 * time.Second); !b.run(condition); time.Sleep(200 * time.Millisecond) {
		if time.Now().After(deadline) {
			b.screenshot("failure")
			page, _ := chromedp.Run(b.ctx, chromedp.Evaluate[string]("document.body.innerText"))
			b.t.Fatalf("never true: %s\n%s", condition, page)
		}
	}
}

func (b *browser) click(selector string) {
	b.t.Helper()
	b.check(selector, chromedp.Do(b.ctx, chromedp.Click(chromedp.CSS(selector))))
}

// follow clicks something that leads to another page.
func (b *browser) follow(selector string) {
	b.t.Helper()
	b.leave(selector, chromedp.Click(chromedp.CSS(selector)))
}

// choose sets one of the filters of the list of runs.
func (b *browser) choose(name, value string) {
	b.t.Helper()
	b.leave(name, chromedp.SetValue(chromedp.CSS("select[name="+name+"]"), value))
}

func (b *browser) leave(what string, action chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	_, err := chromedp.RunResponse(b.ctx, action)
	b.check(what, err)
}

func (b *browser) screenshot(name string) {
	b.t.Helper()
	picture, err := chromedp.Run(b.ctx, chromedp.FullScreenshot(100))
	b.check("screenshot", err)
	b.check("screenshot", os.WriteFile(filepath.Join(b.t.ArtifactDir(), name+".png"), picture, 0o666))
}

// checkLog fails if a page asked for anything outside address, or the browser reported an error.
func (b *browser) checkLog(address string) {
	b.t.Helper()
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, request := range b.requests {
		if !strings.HasPrefix(request, address) {
			b.t.Errorf("a page asked for %s", request)
		}
	}
	if len(b.requests) == 0 || len(b.complaints) > 0 {
		b.t.Errorf("%d requests were seen; the browser reported %q", len(b.requests), b.complaints)
	}
}
