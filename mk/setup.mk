.PHONY: setup
setup:
	@scripts/install-packages build
