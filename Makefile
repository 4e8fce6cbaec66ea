GOLANGCI_LINT := .tools/golangci-lint-v2.15.0/golangci-lint

.PHONY: build demo test vet lint conformance clean

build: ## Build bin/azdrift
	go build -trimpath -o bin/azdrift ./cmd/azdrift

demo: build ## Run the product on its Azure simulator
	bin/azdrift demo

test: ## Run the tests; TESTFLAGS=-race needs a C compiler
	go test $(TESTFLAGS) ./...

vet:
	go vet ./...

lint: $(GOLANGCI_LINT)
	$(GOLANGCI_LINT) run ./...

conformance: ## Compare verdicts with real Terraform; needs micromamba
	internal/conformance/install.sh .tools/conformance
	AZDRIFT_CONFORMANCE_PREFIX=$(CURDIR)/.tools/conformance go test -tags conformance -count=1 -timeout 50m -v ./internal/conformance

clean:
	rm -rf bin

.tools/golangci-lint-%/golangci-lint:
	GOBIN=$(CURDIR)/$(@D) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$*
