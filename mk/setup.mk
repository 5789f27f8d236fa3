.PHONY: setup
setup:
	@scripts/install-packages build

.PHONY: demo
demo:
	@scripts/install-packages build demo
	@$(MAKE) --no-print-directory -j$(JOBS) all
	@examples/demo $(BUILD)
