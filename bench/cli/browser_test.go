//go:build integration

package cli

import (
	"context"
	"flag"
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
	t       *testing.T
	ctx     context.Context
	address string // of the dashboard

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
	b := &browser{t: t, ctx: ctx, address: address}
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
	b.open("")
	return b
}

func (b *browser) open(path string) {
	b.t.Helper()
	b.check("opening "+path, chromedp.Do(b.ctx, chromedp.Navigate(b.address+path)))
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
	for deadline := time.Now().Add(30 * time.Second); !b.run(condition); time.Sleep(50 * time.Millisecond) {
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
	_, err := chromedp.RunResponse(b.ctx, chromedp.Click(chromedp.CSS(selector)))
	b.check(selector, err)
}

// press types keys into whatever has the focus.
func (b *browser) press(keys string) {
	b.t.Helper()
	b.check(keys, chromedp.Do(b.ctx, chromedp.KeyEvent(keys)))
}

// look checks and pictures the page on a phone and on a laptop. Nothing may overflow the page, only a
// table of over five columns may scroll, and no figure may shrink so far that its labels are lost.
func (b *browser) look(name string) {
	b.t.Helper()
	for _, width := range []int64{400, 1280} {
		b.check("resizing", chromedp.Do(b.ctx, chromedp.EmulateViewport(width, 900)))
		b.await(`all("img.figure").every(i => i.complete && i.currentSrc.includes("narrow") == innerWidth < 640 && i.width > 0.9 * i.naturalWidth)`)
		b.screenshot(fmt.Sprint(name, "-", width))
		b.await(`document.documentElement.scrollWidth <= innerWidth && all(".menu[open] ul").every(e => e.getBoundingClientRect().left >= 0)`)
		b.await(`all(".scroll:has(table), figure table").every(e => e.scrollWidth <= e.clientWidth || e.matches(":not(:has(.runs)):has(th:nth-child(6))"))`)
	}
}

func (b *browser) screenshot(name string) {
	b.t.Helper()
	if flag.Lookup("test.artifacts").Value.String() != "true" {
		return
	}
	picture, err := chromedp.Run(b.ctx, chromedp.FullScreenshot(100))
	b.check("screenshot", err)
	b.check("screenshot", os.WriteFile(filepath.Join(b.t.ArtifactDir(), name+".png"), picture, 0o666))
}

// checkLog fails if a page asked for anything outside the dashboard, or the browser reported an error.
func (b *browser) checkLog() {
	b.t.Helper()
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, request := range b.requests {
		if !strings.HasPrefix(request, b.address) {
			b.t.Errorf("a page asked for %s", request)
		}
	}
	if len(b.requests) == 0 || len(b.complaints) > 0 {
		b.t.Errorf("%d requests were seen; the browser reported %q", len(b.requests), b.complaints)
	}
}
