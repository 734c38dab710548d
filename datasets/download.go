package datasets

import (
	"cmp"
	"context"
	"crypto/sha1"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/rmfbench/rmfbench/internal/fault"
	"github.com/rmfbench/rmfbench/internal/output"
)

const (
	origin = "https://raw.githubusercontent.com"
	// mirrorVariable names a server to use in place of origin, or is "off".
	mirrorVariable = "BENCH_MIRROR"

	longestDownload = 10 * time.Minute
)

var (
	largestDownload = 100 << 20        // as large as a file on GitHub can be
	longestSilence  = 20 * time.Second // for which a server may send nothing
)

// folders lists where files are looked for, in order. Downloads go to the first.
func (o Options) folders() (folders []string) {
	if o.Dir != "" {
		folders = append(folders, o.Dir)
	}
	if cache, err := os.UserCacheDir(); err == nil {
		folders = append(folders, filepath.Join(cache, "rmfbench"))
	}
	return folders
}

// local is the path of the file on this machine, or empty.
func (p *published) local(o Options) string {
	for _, folder := range o.folders() {
		path := filepath.Join(folder, p.name)
		if _, err := os.Stat(path); err == nil || errors.Is(err, os.ErrPermission) && folder == o.Dir {
			return path
		}
	}
	return ""
}

// download saves the file whole or not at all, so that processes may race to do it.
func (p *published) download(ctx context.Context, o Options) (string, error) {
	folders := o.folders()
	if len(folders) == 0 {
		return "", fault.Input("there is no cache folder to keep %s in; name a folder with --data", p.name)
	}
	path, server := filepath.Join(folders[0], p.name), cmp.Or(os.Getenv(mirrorVariable), origin)
	address := func(server string) string { return strings.TrimRight(server, "/") + "/" + p.folder + "/" + p.name }
	content, err := "", errors.New(mirrorVariable+" is off")
	if server != "off" {
		if o.Progress != nil {
			fmt.Fprintf(o.Progress, "Downloading %s to %s\n", p.name, folders[0])
		}
		if content, err = get(ctx, address(server)); err == nil && blobID(content) != p.blob {
			err = fmt.Errorf("the server sent another file, with git blob id %s and not %s", blobID(content), p.blob)
		}
	}
	if ctx.Err() != nil {
		return "", ctx.Err()
	}
	if err != nil {
		return "", fault.Input("%s is not on this machine and cannot be downloaded: %v\nGet it from %s\nand save it as %s, or name its folder with --data.\nThe demo needs no download: bench run demo", p.name, err, address(origin), path)
	}
	return path, output.File(path, func(w io.Writer) error {
		_, err := io.WriteString(w, content)
		return err
	})
}

// get fetches an address, within the limits on size and time.
func get(ctx context.Context, address string) (string, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(longestSilence, func() { cancel(fmt.Errorf("no answer for %v", longestSilence)) })
	defer watchdog.Stop()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return "", fmt.Errorf("%s is not a web address", mirrorVariable)
	}
	response, err := (&http.Client{Timeout: longestDownload}).Do(request)
	if failure := new(url.Error); errors.As(err, &failure) {
		return "", failure.Err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return "", fmt.Errorf("the server answered %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	}
	var content strings.Builder
	for content.Len() <= largestDownload {
		if _, err := io.CopyN(&content, response.Body, 16<<10); errors.Is(err, io.EOF) {
			return content.String(), nil
		} else if err != nil {
			return "", err
		}
		watchdog.Reset(longestSilence)
	}
	return "", fmt.Errorf("the server sent more than %d MiB", largestDownload>>20)
}

// blobID is the name that git gives to a file's content.
func blobID(content string) string {
	return fmt.Sprintf("%x", sha1.Sum(fmt.Appendf(nil, "blob %d\x00%s", len(content), content)))
}
