package nvidia

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestLibrariesAreFoundWhereInstallersPutThem(t *testing.T) {
	for _, file := range []string{
		"libnvrtc.so.12", "lib64/libnvrtc.so.12", "targets/x86_64-linux/lib/libnvrtc.so.13",
		"lib/python3.12/site-packages/nvidia/cuda_nvrtc/lib/libnvrtc.so.12",
		"lib/python3.13/dist-packages/nvidia/cu13/lib/libnvrtc.so.13",
		"nvidia/cuda_nvrtc/lib/libnvrtc.so.12", "cu13/lib/libnvrtc.so.13",
	} {
		root := filepath.Join(t.TempDir(), "my [cuda] env")
		path := filepath.Join(root, file)
		write(t, path, "")
		t.Setenv(variable, root)
		if got := candidates("libnvrtc", 13); !slices.Equal(got, []string{path}) {
			t.Errorf("%s: found %q", file, got)
		}
		if got := candidates("libnvrtc", 12); (got == nil) != (filepath.Ext(file) == ".13") {
			t.Errorf("%s: a driver for CUDA 12 is offered %q", file, got)
		}
		t.Setenv(variable, "")
		t.Setenv("VIRTUAL_ENV", root)
		if got := candidates("libnvrtc", 14); !slices.Contains(got, path) || !slices.Contains(got, "libnvrtc.so.12") {
			t.Errorf("%s: in the active environment, found %q", file, got)
		}
	}
}

func TestWheelsAreFoundBehindAShim(t *testing.T) {
	if !supported {
		t.Skip("the cuda engine does not run on this system")
	}
	pyenv := t.TempDir()
	prefix := filepath.Join(pyenv, "versions", "3.12.1")
	library := filepath.Join(prefix, "lib/python3.12/site-packages/nvidia/cuda_nvrtc/lib/libnvrtc.so.12")
	write(t, library, "")
	write(t, filepath.Join(pyenv, "shims", "python3"), "#!/bin/sh\necho '"+prefix+"'\n")
	t.Setenv(variable, "")
	t.Setenv("PATH", filepath.Join(pyenv, "shims"))
	if got := candidates("libnvrtc", 12); !slices.Contains(got, library) {
		t.Errorf("found %q", got)
	}
}

func write(t *testing.T, path, content string) {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o777); err != nil {
		t.Fatal(err)
	}
}
