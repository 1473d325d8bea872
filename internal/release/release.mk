# Building, checking and publishing the archives and packages. The Makefile includes this.

# The hosts that the server packages are tested under, and what checks and uploads wheels.
SERVER_JS_PINS := aws-cdk-lib@2.278.0 constructs@10.8.1 jest@29.7.0
PYTEST_PIN     := pytest==9.2.0
TWINE_PIN      := twine==7.0.0
SERVER_JS      := $(call pinned,server-js,$(SERVER_JS_PINS))
SERVER_PYTHON  := $(call pinned,server-python,$(PYTEST_PIN) $(TWINE_PIN))

DIST ?= dist
# Empty means every platform in platforms.go.
PLATFORMS  ?=
PROCESSORS ?= x86_64 arm64
# A release is named by its number alone.
DIST_VERSION = $(if $(filter file,$(origin VERSION)),v$(NUMBER),$(VERSION))
SHA256SUM    = $(if $(shell command -v sha256sum),sha256sum,shasum -a 256)

.PHONY: dist dist-js dist-python publish lint-server-packages vet-windows

tools: $(SERVER_JS) $(SERVER_PYTHON)
test-release: $(SERVER_JS) $(SERVER_PYTHON) $(MINISTACK)
lint: lint-server-packages vet-windows

dist: need-go dist-js dist-python ## Write the archives, the npm packages, the wheels and their checksums to dist/ (PLATFORMS='linux/amd64 ...' for fewer)
	cd "$(DIST)" && rm -f SHA256SUMS ringkv_v*.tar.gz ringkv_v*.zip ringkv-server-*.tgz ringkv_server-*.whl
	rm -rf bin/npm
	client/js/node_modules/.bin/tsc --project internal/release/npm --noCheck --noResolve
	CGO_ENABLED=0 go run -trimpath ./internal/release -version '$(DIST_VERSION)' -out "$(DIST)" -compiled bin/npm \
		-platforms '$(PLATFORMS)' -processors '$(PROCESSORS)'

dist-js: $(JS_CLIENT) ## Write the JavaScript client's npm tarball to dist/; needs Node
	mkdir -p "$(DIST)"
	rm -f "$(DIST)"/ringkv-[0-9]*.tgz
	out=$$(cd "$(DIST)" && pwd) && cd client/js && npm pack --loglevel=warn --no-update-notifier --pack-destination "$$out"

dist-python: $(WHEELS) ## Write the Python client's wheel to dist/
	rm -f "$(DIST)"/ringkv-*.whl
	$(TOOLS)/wheels/bin/pip wheel --quiet --disable-pip-version-check --no-index --find-links $(TOOLS)/wheels/files --no-deps --wheel-dir "$(DIST)" ./client/python

publish: need-node $(SERVER_PYTHON) ## Check dist/, and print how it goes to GitHub, npm and PyPI (FOR_REAL=1 sends it)
	PATH="$$PATH:$(CURDIR)/$(TOOLS)/server-python/bin" SHA256SUM='$(SHA256SUM)' \
		internal/release/publish "$(DIST)" '$(DIST_VERSION)' $(if $(filter 1,$(FOR_REAL)),for-real,dry-run)

lint-server-packages: $(JS_CLIENT) $(PYTHON) $(SERVER_JS) $(SERVER_PYTHON) ## Lint and type-check ringkv-server for npm and PyPI, by the clients' rules
	client/js/node_modules/.bin/tsc --project internal/release/npm --noEmit
	cd internal/release/npm && ../../../client/js/node_modules/.bin/eslint --config ../../../client/js/eslint.config.js \
		--parser-options project:../../internal/release/npm/tsconfig.json --max-warnings 0 .
	$(TOOLS)/python/bin/ruff check --no-cache --config client/python/pyproject.toml internal/release/pypi
	$(TOOLS)/python/bin/ruff format --no-cache --config client/python/pyproject.toml --check internal/release/pypi
	MYPYPATH=client/python/src $(TOOLS)/python/bin/mypy --strict --cache-dir $(TOOLS)/server-python/mypy-cache \
		--python-executable $(TOOLS)/server-python/bin/python --follow-imports silent internal/release/pypi/ringkv_server

# Given a package, go vet would also take its tests, which need Unix. So each is given by its files.
vet-windows: need-go ## Run go vet on the program's packages as Windows builds them
	export CGO_ENABLED=0 GOOS=windows GOARCH=amd64 GOFLAGS=-trimpath; set -e; \
	packages=$$(go list -deps -f '{{if and .Module .Module.Main}}{{range .GoFiles}}".{{slice $$.Dir (len $$.Module.Dir)}}/{{.}}" {{end}}{{end}}' ./cmd/ringkv); \
	echo "$$packages" | sed 's/ $$//' | xargs -L 1 go vet

$(SERVER_JS): | need-node
	rm -rf $(@D)
	npm install --prefix $(@D) --no-save --no-package-lock --ignore-scripts --no-audit --no-fund --no-update-notifier $(SERVER_JS_PINS)
	@touch $@

# The folder files has pytest's wheels, for a test's own venv.
$(SERVER_PYTHON): | need-python
	python3 -m venv --clear $(@D)
	$(@D)/bin/pip install --quiet --disable-pip-version-check $(PYTEST_PIN) $(TWINE_PIN)
	$(@D)/bin/pip download --quiet --disable-pip-version-check --dest $(@D)/files $(PYTEST_PIN)
	@touch $@
