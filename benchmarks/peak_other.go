//go:build !amd64

package main

func probes() map[string]probe { return nil }
