version: "2"
linters:
  default: standard
  enable: [bodyclose, copyloopvar, errorlint, misspell, nilerr, nolintlint, rowserrcheck, unconvert, usestdlibvars, wastedassign]
  settings:
    misspell:
      ignore-rules: [rela]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
run:
  allow-parallel-runners: true
  build-tags: [integration]
