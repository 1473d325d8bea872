version: "2"

run:
  tests: true
  build-tags: [derive, sam, image, deploy, release, soak, ui, clients]

linters:
  default: standard
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
