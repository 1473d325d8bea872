.DEFAULT_GOAL := help

SAM_VERSION      := 1.170.0
CFN_LINT_VERSION := 1.58.0
GOLANGCI_VERSION := v2.15.0
MINISTACK_VERSION  := 1.5.33
TRANSLATOR_VERSION := 1.115.0
UVICORN_VERSION    := 0.58.0
HTTPTOOLS_VERSION  := 0.9.0
AWS_CLI_VERSION    := 1.46.3
RIE_VERSION      := v0.0.0-20261030222936-bef5c4ba774d
TOFU_VERSION     := 1.11.5
# The Node that Keyv 6 and Next.js are tested on, and the oldest that the JavaScript client supports.
NODE_VERSION     := 22.22.3
NODE_18_VERSION  := 18.20.5
WHEEL_PINS       := flit_core==4.2.0 httpx==0.28.1
PYTHON_PINS      := httpx==0.28.1 django==5.2.20 django-stubs==6.1.3 mypy==2.5.0 ruff==0.17.8 openapi-python-client==0.29.1
DATAMODEL_PINS   := datamodel-code-generator==0.118.0
ISSUER_PINS      := jose@6.3.1 oidc-provider@9.16.1
OPENAPI_TS_PINS  := openapi-typescript@7.13.0 openapi-fetch@0.17.0
BUILD_TOOL_PINS  := turbo@2.11.13 nx@24.0.7
AWS_SDK_JS_PIN     := @aws-sdk/client-sts@3.1193.0
AWS_SDK_PYTHON_PIN := boto3==1.43.106
IOREDIS_VERSION  := 6.2.0
WORKERD_VERSION  := 1.20261217.1
# These three run on Node 18, which is what Debian 12 has.
ESLINT_VERSION     := 9.39.5
GLOBALS_VERSION    := 17.15.1
TYPESCRIPT_VERSION := 5.9.3

# A stamp is named for its tool's version, so a new version installs again.
TOOLS    := .tools
STAMPS   := $(TOOLS)/stamps
SAM      := $(STAMPS)/sam-$(SAM_VERSION)-$(CFN_LINT_VERSION)
GOLANGCI := $(STAMPS)/golangci-$(GOLANGCI_VERSION)
RIE      := $(STAMPS)/rie-$(RIE_VERSION)
MINISTACK := $(STAMPS)/ministack-$(MINISTACK_VERSION)-$(TRANSLATOR_VERSION)-$(UVICORN_VERSION)-$(HTTPTOOLS_VERSION)
JS_LINT  := $(STAMPS)/js-$(ESLINT_VERSION)-$(GLOBALS_VERSION)-$(TYPESCRIPT_VERSION)
AWS_CLI  := $(TOOLS)/awscli-$(AWS_CLI_VERSION)/bin/aws
# The JavaScript client's lock file pins its own tools, and the libraries that its adapters are tested under.
JS_CLIENT := client/js/node_modules/.installed
# So does that of the larger libraries, which only make test-clients needs.
JS_HOSTS  := client/js/test/hosts/node_modules/.installed
# These keep their stamps in their own folders, named for a checksum of their pins.
pinned = $(TOOLS)/$(1)/installed-$(firstword $(shell echo '$(2)' | cksum))
TOFU       := $(call pinned,tofu,$(TOFU_VERSION))
NODE       := $(call pinned,node,$(NODE_VERSION))
NODE_18    := $(call pinned,node18,$(NODE_18_VERSION))
WHEELS     := $(call pinned,wheels,$(WHEEL_PINS))
PYTHON     := $(call pinned,python,$(PYTHON_PINS))
DATAMODEL  := $(call pinned,datamodel,$(DATAMODEL_PINS))
ISSUERS    := $(call pinned,issuers,$(ISSUER_PINS))
OPENAPI_TS := $(call pinned,openapi-ts,$(OPENAPI_TS_PINS) $(TYPESCRIPT_VERSION))
AWS_SDKS   := $(call pinned,aws-sdks,$(AWS_SDK_JS_PIN) $(AWS_SDK_PYTHON_PIN))
BUILD_TOOLS := $(call pinned,build-tools,$(BUILD_TOOL_PINS))
IOREDIS    := $(call pinned,ioredis,$(IOREDIS_VERSION))
WORKERD    := $(call pinned,workerd,$(WORKERD_VERSION))
WITH_TOOLS := PATH="$(CURDIR)/$(TOOLS)/bin:$$PATH"

# The function's processor, in the template's spelling, and the template's default.
ARCH ?= x86_64
HOST_ARCH := $(if $(filter arm64 aarch64,$(shell uname -m)),arm64,x86_64)
GOARCH_x86_64 := amd64
GOARCH_arm64  := arm64
FUNCTION_GOARCH = $(or $(GOARCH_$(ARCH)),$(error ARCH is "$(ARCH)": use x86_64 or arm64))

# The one version number of the program and of every package. A build from a clone adds its commit.
NUMBER  := $(shell sed -n 's/^  "version": "\(.*\)",$$/\1/p' client/js/package.json)
VERSION ?= v$(NUMBER)+$(shell git describe --always --dirty --exclude '*' 2>/dev/null || echo dev)

# Static and stripped. The flags go in the environment so that they also reach the go build that SAM runs.
LDFLAGS = -s -X github.com/ringkv/ringkv/internal/base/buildinfo.Version=$(VERSION)
RELEASE_ENV = CGO_ENABLED=0 GOFLAGS="-tags=lambda.norpc -trimpath '-ldflags=$(LDFLAGS)'"

# Checks run with dummy credentials and a dead loopback endpoint, so that none can reach an AWS account.
TEST_ENV := env -u AWS_PROFILE -u AWS_DEFAULT_PROFILE -u AWS_SESSION_TOKEN \
	AWS_EC2_METADATA_DISABLED=true SAM_CLI_TELEMETRY=0 \
	AWS_ACCESS_KEY_ID=test AWS_SECRET_ACCESS_KEY=test \
	AWS_REGION=us-east-1 AWS_DEFAULT_REGION=us-east-1 AWS_ENDPOINT_URL=http://127.0.0.1:9

# Checks compile as the programs do, so that one build cache serves both. make lint runs vet.
GO_TEST := CGO_ENABLED=0 go test -trimpath -vet=off -timeout 30m

# Root on a Linux machine with no Docker service gets a private engine for make test-sam.
PRIVATE_DOCKER := $(shell [ "$$(uname -s):$$(id -u):$$DOCKER_HOST" = Linux:0: ] && [ ! -S /var/run/docker.sock ] && echo .ci/with-docker)

# A user's own SAM CLI serves for sam local. The checks use the pinned one.
ANY_SAM := $(if $(shell command -v sam),,$(SAM))

STACK ?= ringkv

IMAGE      ?= ringkv
IMAGE_ARCH ?= $(GOARCH_$(HOST_ARCH))

# The source of each earlier release that tests build.
RELEASES := $(shell sed -n 's|.* Release = "\(.*\)"|$(TOOLS)/releases/\1/unpacked|p' test/rig/release.go)

.PHONY: help run example-web example-worker lint-examples build image local local-dynamodb sam-build deploy destroy test test-soak test-release test-deploy test-sam test-image test-ui test-clients fuzz bench generate derived-files lint lint-go lint-template lint-generated lint-ui lint-js lint-python tools clean need-go need-python need-docker need-node need-chromium need-micromamba

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  make %-15s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

run: need-go ## Serve on 127.0.0.1:8085; needs only Go (ARGS= adds flags)
	$(RELEASE_ENV) go build -o bin/ringkv ./cmd/ringkv
	exec bin/ringkv serve $(ARGS)

example-web: $(JS_CLIENT) ## Run the example web service on 127.0.0.1:8086, against the server of make run; needs Node
	mkdir -p bin/example && ln -sfn ../../client/js/node_modules bin/example/node_modules
	client/js/node_modules/.bin/esbuild docs/examples/web/server.ts --log-level=warning \
		--bundle --platform=node --format=esm --external:express --external:express-session --outfile=bin/example/web.mjs
	exec node bin/example/web.mjs

example-worker: $(PYTHON) ## Run the example worker against the server of make run; needs Python 3.11
	PYTHONPATH=client/python/src exec $(TOOLS)/python/bin/python docs/examples/worker/worker.py

build: need-go ## Build bin/ringkv and the Lambdas' bin/kv/bootstrap and bin/changes/bootstrap (ARCH=x86_64 or arm64)
	$(RELEASE_ENV) go build -o bin/ringkv ./cmd/ringkv
	$(RELEASE_ENV) GOOS=linux GOARCH=$(FUNCTION_GOARCH) go build -o bin/kv/bootstrap ./functions/kv
	$(RELEASE_ENV) GOOS=linux GOARCH=$(FUNCTION_GOARCH) go build -o bin/changes/bootstrap ./functions/changes

image: need-go need-docker ## Build the Docker image of ringkv serve (IMAGE=ringkv, IMAGE_ARCH=amd64 or arm64)
	mkdir -p bin/image/data
	$(RELEASE_ENV) GOOS=linux GOARCH=$(IMAGE_ARCH) go build -tags image -o bin/image/ringkv ./cmd/ringkv
	chmod 755 bin/image/ringkv
	docker build --platform linux/$(IMAGE_ARCH) --file Dockerfile --tag '$(IMAGE)' bin/image

local local-dynamodb: ARCH = $(HOST_ARCH)
local: sam-build ## Run the Lambda under sam local on port 3000; needs Docker (ARGS= adds flags)
	$(WITH_TOOLS) sam local start-api --parameter-overrides Architecture=$(ARCH) $(ARGS)

local-dynamodb: sam-build $(MINISTACK) ## The same on the dynamodb engine, against a local emulator
	$(RELEASE_ENV) go build -o bin/local ./internal/deploy/cmd/local
	$(WITH_TOOLS) exec bin/local --parameter-overrides Architecture=$(ARCH) $(ARGS)

sam-build: need-go need-docker $(ANY_SAM)
	$(WITH_TOOLS) $(RELEASE_ENV) sam build --parameter-overrides Architecture=$(ARCH)

# Only what the caller gave is passed on, so the stack keeps the rest. That excludes ARCH's default.
deploy: need-go ## Run ringkv deploy on this clone (STACK=, NODES=, ARCH=, PARAMS='Name=value ...', NEW_TOKEN=1, OLD_TOKEN=, CHECK=0, ALLOW_DOWNGRADE=1)
	$(RELEASE_ENV) go run ./cmd/ringkv deploy --source . --stack '$(STACK)' --new-token=$(or $(NEW_TOKEN),0) --old-token '$(OLD_TOKEN)' \
		--allow-downgrade=$(or $(ALLOW_DOWNGRADE),0) $(if $(filter 0 false,$(CHECK)),--no-check) --check-url '$(CHECK_URL)' -- \
		$(if $(NODES),'Nodes=$(NODES)') $(if $(filter-out file,$(origin ARCH)),'Architecture=$(ARCH)') $(PARAMS)

destroy: need-go ## Run ringkv destroy, which keeps the data (STACK=, ARGS=--yes)
	$(RELEASE_ENV) go run ./cmd/ringkv destroy --stack '$(STACK)' $(ARGS)

# With RACE=1, every test still runs in full. The detector watches the suites that hold the code in
# their own process, and the product's own tests with -short, which there shortens the long loops.
# It cannot see into the built programs that PROGRAM_TESTS drive.
PRODUCT       := $(addsuffix /...,./client ./cmd ./core ./functions ./internal ./ring ./store)
PROGRAM_TESTS := architecture blackbox cli durability manual operating transfer
SUITES         = $(filter-out $(addprefix %/test/,$(PROGRAM_TESTS)),$(shell go list ./test/...))
RACE_TEST     := CGO_ENABLED=1 go test -race -vet=off -timeout 30m
# A plain make test leaves out these exhaustive runs. With LONG=1, RACE=1 or any ARGS, it does not.
LONG_TESTS := AChangeSurvivesAFailure|DiskGrowsAndShrinksThroughKills|ASteadyWriterStarves|ARevertOfShiftedPositions
LONG_TESTS := $(LONG_TESTS)|^TestLargestValue$$|^TestTransactions$$/dynamodb/RepeatedIncrements|^TestManagerEqualsAMap$$/dynamodb
SKIP_LONG  = $(if $(filter-out 0,$(LONG))$(ARGS),,-skip '$(LONG_TESTS)')
# One package more than there are cores, since some tests mostly wait.
PACKAGES_AT_ONCE = $(shell expr $$(getconf _NPROCESSORS_ONLN) + 1)

test: need-go $(RIE) $(MINISTACK) ## Run the tests that need only Go and Python (LONG=1 adds the longest, RACE=1 those and the race detector)
ifeq ($(filter-out 0,$(RACE)),)
	$(TEST_ENV) $(GO_TEST) -p $(PACKAGES_AT_ONCE) $(SKIP_LONG) $(ARGS) ./...
else
	@failed=0; \
	$(TEST_ENV) $(GO_TEST) $(ARGS) $(PRODUCT) $(addprefix ./test/,$(PROGRAM_TESTS)) || failed=1; \
	$(TEST_ENV) $(RACE_TEST) -short $(ARGS) $(PRODUCT) || failed=1; \
	$(TEST_ENV) $(RACE_TEST) $(ARGS) $(SUITES) || failed=1; \
	exit $$failed
endif

test-soak: need-go ## Overload the built server, and check its memory and that it loses nothing
	$(TEST_ENV) $(GO_TEST) -tags soak -count=1 ./test/soak $(ARGS)

test-release: need-go $(JS_CLIENT) $(WHEELS) $(NODE) $(BUILD_TOOLS) $(RIE) $(MINISTACK) ## Install, test against and deploy ringkv as users do; needs Node, git, curl, cc and ccache
	go mod download
	$(TEST_ENV) $(GO_TEST) -tags release -count=1 $(ARGS) ./test/release

test-deploy: need-go need-chromium $(MINISTACK) $(SAM) $(AWS_CLI) $(JS_CLIENT) $(PYTHON) ## Run make deploy and the SAM CLI against the emulator, and use what they deployed
	$(TEST_ENV) $(WITH_TOOLS) RINGKV_AWS_CLI="$(CURDIR)/$(AWS_CLI)" $(GO_TEST) -tags deploy -count=1 $(ARGS) ./test/deploy

test-sam: need-go $(if $(PRIVATE_DOCKER),,need-docker) $(SAM) $(MINISTACK) ## Run the black-box suite against sam local start-api; needs Docker
	go mod download
	$(TEST_ENV) $(WITH_TOOLS) $(PRIVATE_DOCKER) \
		sh -c 'sam build && $(GO_TEST) -tags sam -count=1 -p 1 $(ARGS) ./test/blackbox ./test/deploy -run SAM'

test-image: need-go ## Build the image, run it, and find a key after a restart; needs Docker
	go mod download
	$(TEST_ENV) $(PRIVATE_DOCKER) \
		sh -c '$(MAKE) image IMAGE=ringkv-test && $(GO_TEST) -tags image -count=1 $(ARGS) ./test/image -image ringkv-test'

test-ui: need-go need-chromium $(RIE) $(MINISTACK) ## Drive the console in a browser; needs Chromium
	$(TEST_ENV) $(GO_TEST) -tags ui -count=1 $(ARGS) ./test/ui

test-clients: need-go need-chromium $(JS_CLIENT) $(JS_HOSTS) $(NODE) $(NODE_18) $(RIE) $(PYTHON) $(WHEELS) $(OPENAPI_TS) $(AWS_SDKS) $(TOFU) $(NODE) $(ISSUERS) $(WORKERD) ## Run the Go, JavaScript and Python clients through one list of cases, and their own tests
	$(TEST_ENV) $(GO_TEST) -tags clients -count=1 $(ARGS) ./test/clients
	$(TEST_ENV) $(GO_TEST) -tags clients -count=1 -run Npm ./test/access

# Go fuzzes one target at a time.
FUZZTIME ?= 10s
fuzz: need-go ## Run each fuzz target for FUZZTIME (10s)
	@set -e; for file in $$(git grep -l '^func Fuzz' -- '*_test.go'); do \
		for name in $$(sed -n 's/^func \(Fuzz[A-Za-z]*\).*/\1/p' $$file); do \
			echo "$$name in $$file, for $(FUZZTIME)"; \
			$(TEST_ENV) go test ./$$(dirname $$file) -run '^$$' -fuzz "^$$name\$$" -fuzztime $(FUZZTIME); \
		done; \
	done

# Go's -bench cannot exclude, so the names are listed and each runs alone, which also keeps
# one's heap out of the next. cgo keeps Pebble's cache out of the heap that a benchmark weighs.
BENCH ?= .
bench: need-go $(RIE) $(MINISTACK) $(JS_CLIENT) $(PYTHON) $(IOREDIS) ## Run the benchmarks (BENCH=HTTP picks by name, UPDATE=1 writes the figures into the docs, ARGS= adds flags); some need wrk, webdis, Redis, etcd or cc
	@failed=; ran=; for pkg in ./ring ./core ./test/bench; do \
		names=$$(go test -list '^Benchmark' $$pkg) || { echo "$$names"; exit 1; }; \
		for name in $$(echo "$$names" | sed -n 's/^Benchmark//p' | grep -E '$(BENCH)'); do \
			ran=1; time=1x; cgo=; update=; \
			case $$pkg in ./ring) time=1s;; ./test/bench) update=$(if $(UPDATE),-update);; esac; \
			if [ $$name = ChangeByStoreSize ]; then \
				cgo=CGO_ENABLED=1; command -v "$$(go env CC)" >/dev/null || echo "A C compiler is missing. Run: apt install gcc, or: xcode-select --install" >&2; \
			fi; \
			$(TEST_ENV) $$cgo go test $$pkg -run '^$$' -bench "^Benchmark$$name\$$" -benchtime $$time -timeout 30m -v $$update $(ARGS) || failed="$$failed $$name"; \
		done; \
	done; \
	[ -n "$$ran" ] || { echo "No benchmark's name matches BENCH=$(BENCH)" >&2; exit 1; }; \
	[ -z "$$failed" ] || { echo "Failed:$$failed" >&2; exit 1; }

# The files that follow from core/op and from the commands' help are made here, at their paths in the repository, and then copied or compared.
DERIVED := bin/derived
derived-files: need-go $(OPENAPI_TS) $(DATAMODEL) $(PYTHON)
	rm -rf $(DERIVED)
	CGO_ENABLED=0 go run -trimpath -tags derive ./internal/generate $(DERIVED)
	CGO_ENABLED=0 go build -trimpath -o $(DERIVED)/ringkv ./cmd/ringkv
	CGO_ENABLED=0 go run -trimpath -tags derive ./internal/generate/commands $(DERIVED)/ringkv >$(DERIVED)/docs/reference/commands.md
	REDOCLY_TELEMETRY=off $(TOOLS)/openapi-ts/node_modules/.bin/openapi-typescript $(DERIVED)/types.yaml \
		--root-types --root-types-no-schema-prefix --output $(DERIVED)/client/js/src/generated/wire.ts
	$(TOOLS)/datamodel/bin/datamodel-codegen --input $(DERIVED)/types.yaml --input-file-type openapi \
		--output-model-type typing.TypedDict --target-python-version 3.10 --collapse-root-models \
		--strict-nullable --keep-null-of-nullable-items --disable-future-imports --no-formatters \
		--custom-file-header "# Code generated from core/op by make generate. DO NOT EDIT." \
		--output $(DERIVED)/client/python/src/ringkv/_generated/wire.pyi
	$(TOOLS)/python/bin/ruff check --quiet --no-cache --config client/python/pyproject.toml --select I --fix $(DERIVED)/client/python/src/ringkv/_generated/*
	$(TOOLS)/python/bin/ruff format --quiet --no-cache --config client/python/pyproject.toml $(DERIVED)/client/python/src/ringkv/_generated/*
	rm $(DERIVED)/types.yaml $(DERIVED)/ringkv

generate: derived-files ## Derive the OpenAPI file, the clients' wire types and retry tables, the table of operations, and the page of commands
	cp -R $(DERIVED)/. .

lint-generated: derived-files ## Fail if make generate would change a file
	@cd $(DERIVED) && stale=; for file in $$(find . -type f); do diff -u "$(CURDIR)/$$file" $$file || stale=1; done; \
	[ -z "$$stale" ] || { echo "A generated file differs from its source. Run: make generate" >&2; exit 1; }

lint: lint-go lint-template lint-generated lint-ui lint-js lint-python lint-examples ## Run every lint- target

lint-go: need-go $(GOLANGCI) ## Run golangci-lint
	CGO_ENABLED=0 GOFLAGS=-trimpath $(TOOLS)/bin/golangci-lint run ./...

lint-template: $(SAM) ## Run cfn-lint and sam validate
	$(TEST_ENV) $(TOOLS)/bin/cfn-lint template.yaml
	$(TEST_ENV) $(TOOLS)/bin/sam validate --lint

lint-ui: need-node $(JS_LINT) ## Run ESLint and tsc on the console's scripts; needs Node
	$(TOOLS)/js/node_modules/.bin/eslint --config .ci/eslint.config.mjs --max-warnings 0 internal/httpapi/ui test/access/testdata
	$(TOOLS)/js/node_modules/.bin/tsc --project .ci/tsconfig.json

lint-js: $(JS_CLIENT) ## Run tsc and ESLint on the JavaScript client and its tests; needs Node
	cd client/js && npm run --silent --no-update-notifier lint

lint-python: $(PYTHON) ## Run ruff on all Python code, and mypy on the Python client
	$(TOOLS)/python/bin/ruff check --no-cache --config client/python/pyproject.toml client/python test/clients/generated test/rig
	$(TOOLS)/python/bin/ruff format --no-cache --config client/python/pyproject.toml --check client/python test/clients/generated test/rig
	cd client/python && ../../$(TOOLS)/python/bin/mypy --cache-dir ../../$(TOOLS)/python/mypy-cache

lint-examples: $(JS_CLIENT) $(PYTHON) ## Lint and type-check the example applications, by the clients' rules
	client/js/node_modules/.bin/tsc --project docs/examples/web
	cd docs/examples/web && ../../../client/js/node_modules/.bin/eslint --config ../../../client/js/eslint.config.js \
		--parser-options project:../../docs/examples/web/tsconfig.json --max-warnings 0 .
	$(TOOLS)/python/bin/ruff check --no-cache --config client/python/pyproject.toml docs/examples
	$(TOOLS)/python/bin/ruff format --no-cache --config client/python/pyproject.toml --check docs/examples/worker
	cd client/python && ../../$(TOOLS)/python/bin/mypy --cache-dir ../../$(TOOLS)/python/mypy-cache ../../docs/examples/worker

tools: need-go $(RIE) $(MINISTACK) $(GOLANGCI) $(SAM) $(AWS_CLI) $(JS_LINT) $(JS_CLIENT) $(JS_HOSTS) $(NODE_18) $(PYTHON) $(WHEELS) $(DATAMODEL) $(OPENAPI_TS) $(AWS_SDKS) $(TOFU) $(ISSUERS) $(BUILD_TOOLS) $(WORKERD) $(IOREDIS) ## Download all that the other targets need, for working offline
	go mod download
	@$(MAKE) --keep-going $(RELEASES) || echo "All else is installed. Only the tests that run an earlier release will fail." >&2

# A shallow clone lacks the commit, and fetches it alone. A release has older modules than this tree.
$(TOOLS)/releases/%/unpacked: | need-go
	@git cat-file -e $* 2>/dev/null || { [ "$$(git rev-parse --is-shallow-repository)" = true ] && git fetch --quiet --depth 1 origin $*; } || { \
		echo "Commit $*, an earlier release that tests build, is missing. Use a full clone, or run: git fetch --unshallow" >&2; exit 1; }
	mkdir -p $(@D)
	git archive $* | tar -xf - -C $(@D)
	go -C $(@D) mod download
	@touch $@

include internal/release/release.mk

clean: ## Remove what was built, but not the tools
	rm -rf bin dist client/js/dist .aws-sam

# $(call stamp,TOOL) records the target as the one installed version of TOOL.
stamp = mkdir -p $(STAMPS) && rm -f $(STAMPS)/$(1)-* && touch $@

$(RIE): | need-go
	GOBIN="$(CURDIR)/$(TOOLS)/bin" go install github.com/aws/aws-lambda-runtime-interface-emulator/cmd/aws-lambda-rie@$(RIE_VERSION)
	@$(call stamp,rie)

$(GOLANGCI): | need-go
	GOBIN="$(CURDIR)/$(TOOLS)/bin" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_VERSION)
	@$(call stamp,golangci)

$(SAM): | need-python
	python3 -m venv --clear $(TOOLS)/sam
	$(TOOLS)/sam/bin/pip install --quiet --disable-pip-version-check aws-sam-cli==$(SAM_VERSION) cfn-lint==$(CFN_LINT_VERSION)
	mkdir -p $(TOOLS)/bin
	ln -sf ../sam/bin/sam ../sam/bin/cfn-lint $(TOOLS)/bin/
	@$(call stamp,sam)

# For the commands in the docs. It stays out of $(TOOLS)/bin, which make local puts before the user's own.
$(AWS_CLI): | need-python
	python3 -m venv --clear $(TOOLS)/awscli-$(AWS_CLI_VERSION)
	$(@D)/pip install --quiet --disable-pip-version-check awscli==$(AWS_CLI_VERSION)

# The translator lets the emulator deploy a SAM template. test/rig/emulator.py says what uvicorn is for.
$(MINISTACK): | need-python
	python3 -m venv --clear $(TOOLS)/ministack
	$(TOOLS)/ministack/bin/pip install --quiet --disable-pip-version-check ministack==$(MINISTACK_VERSION) aws-sam-translator==$(TRANSLATOR_VERSION) \
		uvicorn==$(UVICORN_VERSION) httptools==$(HTTPTOOLS_VERSION)
	mkdir -p $(TOOLS)/bin
	ln -sf ../ministack/bin/ministack $(TOOLS)/bin/
	@$(call stamp,ministack)

$(JS_LINT): | need-node
	rm -rf $(TOOLS)/js
	npm install --prefix $(TOOLS)/js --no-save --no-package-lock --ignore-scripts --no-audit --no-fund --no-update-notifier \
		eslint@$(ESLINT_VERSION) @eslint/js@$(ESLINT_VERSION) globals@$(GLOBALS_VERSION) typescript@$(TYPESCRIPT_VERSION)
	@$(call stamp,js)

$(JS_CLIENT): client/js/package-lock.json | need-node
	cd client/js && npm ci --ignore-scripts --no-audit --no-fund --no-update-notifier
	touch $@

$(PYTHON): | need-python
	python3 -m venv --clear $(@D)
	$(@D)/bin/pip install --quiet --disable-pip-version-check $(PYTHON_PINS)
	@touch $@

$(DATAMODEL): | need-python
	python3 -m venv --clear $(@D)
	$(@D)/bin/pip install --quiet --disable-pip-version-check $(DATAMODEL_PINS)
	@touch $@

# What pip needs to build and install the Python client with no network.
$(WHEELS): | need-python
	python3 -m venv --clear $(@D)
	$(@D)/bin/pip download --quiet --disable-pip-version-check --dest $(@D)/files $(WHEEL_PINS)
	@touch $@

$(OPENAPI_TS):  NPM_PACKAGES = $(OPENAPI_TS_PINS) typescript@$(TYPESCRIPT_VERSION)
$(BUILD_TOOLS): NPM_PACKAGES = $(BUILD_TOOL_PINS)
$(IOREDIS):     NPM_PACKAGES = ioredis@$(IOREDIS_VERSION)
$(WORKERD):     NPM_PACKAGES = workerd@$(WORKERD_VERSION)
$(OPENAPI_TS) $(BUILD_TOOLS) $(IOREDIS) $(WORKERD): | need-node
	rm -rf $(@D)
	npm install --prefix $(@D) --no-save --no-package-lock --ignore-scripts --no-audit --no-fund --no-update-notifier $(NPM_PACKAGES)
	@touch $@

# For the guide that calls by an IAM role.
$(AWS_SDKS): | need-node $(PYTHON)
	rm -rf $(@D)
	npm install --prefix $(@D) --no-save --no-package-lock --ignore-scripts --no-audit --no-fund --no-update-notifier $(AWS_SDK_JS_PIN)
	$(TOOLS)/python/bin/pip install --quiet --disable-pip-version-check --target $(@D)/python $(AWS_SDK_PYTHON_PIN)
	@touch $@

# Other people's makers of JWTs.
$(ISSUERS): | need-node
	rm -rf $(@D)
	npm install --prefix $(@D) --no-save --no-package-lock --ignore-scripts --no-audit --no-fund --no-update-notifier $(ISSUER_PINS)
	@touch $@

$(JS_HOSTS): client/js/test/hosts/package-lock.json | $(NODE)
	cd client/js/test/hosts && PATH="$(CURDIR)/$(TOOLS)/node/bin:$$PATH" npm ci --ignore-scripts --no-audit --no-fund --no-update-notifier
	touch $@

$(TOFU):    CONDA_PACKAGE = opentofu=$(TOFU_VERSION)
$(NODE):    CONDA_PACKAGE = nodejs=$(NODE_VERSION)
$(NODE_18): CONDA_PACKAGE = nodejs=$(NODE_18_VERSION)
$(TOFU) $(NODE) $(NODE_18): | need-micromamba
	rm -rf $(@D)
	micromamba create --yes --quiet --prefix "$(CURDIR)/$(@D)" --override-channels --channel conda-forge $(CONDA_PACKAGE)
	@touch $@

need-micromamba:
	@command -v micromamba >/dev/null || { \
		echo "micromamba is missing; it installs OpenTofu and Node for the tests. It is one file: put it on PATH as https://mamba.readthedocs.io/ describes under Micromamba Installation, or run: brew install micromamba" >&2; exit 1; }

need-go:
	@command -v go >/dev/null || { echo "Go is missing. Install 1.26 or later from https://go.dev/dl/" >&2; exit 1; }

need-python:
	@python3 -c 'import venv, ensurepip' 2>/dev/null || { \
		echo "Python 3 with venv is missing; the SAM CLI and the emulator need it. Run: apt install python3-venv, or: brew install python" >&2; exit 1; }

need-node:
	@command -v node >/dev/null && command -v npm >/dev/null || { \
		echo "Node or npm is missing; the JavaScript client and the console's linters need them. Run: apt install nodejs npm, or: brew install node" >&2; exit 1; }

need-chromium:
	@command -v "$${CHROMIUM:-chromium}" >/dev/null || { \
		echo "Chromium is missing. Run: apt install chromium fonts-dejavu-core, or set CHROMIUM to the path of a Chromium or Chrome program." >&2; exit 1; }

need-docker:
	@command -v docker >/dev/null || { \
		echo "Docker is missing. Install it from https://docs.docker.com/get-docker/, or use make run, which needs only Go." >&2; exit 1; }
	@docker info >/dev/null 2>&1 || { \
		echo "Docker does not answer. Start it (Docker Desktop, or: sudo systemctl start docker) and check that docker info works." >&2; exit 1; }
