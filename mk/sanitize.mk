# The tests again under sanitizers, each in a build folder of its own. See docs/reliability.md.
SANITIZER_CC ?= clang-$(TOOLS_MAJOR)
SANITIZER_CFLAGS := -O1 -g -fno-omit-frame-pointer
ASAN_FLAGS := -fsanitize=address,undefined -fno-sanitize-recover=all

# $(call sanitized_make,FOLDER,FLAGS)
sanitized_make = $(MAKE) --no-print-directory -j$(JOBS) BUILD=$(BUILD)/$(1) CC=$(SANITIZER_CC) CXX=$(SANITIZER_CC) ALLOCATOR= \
                 CFLAGS='$(SANITIZER_CFLAGS) $(2)' CPPFLAGS=-DTYPELINK_SANITIZED

CONCURRENT_TESTS := tests/e2e/test_clients.py tests/e2e/test_protocol.py tests/e2e/test_concurrency.py

.PHONY: test-asan test-tsan soak
test-asan:
	@scripts/install-packages build test sanitize
	@+$(PYTHON) scripts/collect_reports.py $(call sanitized_make,asan,$(ASAN_FLAGS)) check

test-tsan:
	@scripts/install-packages build test sanitize
	@+$(PYTHON) scripts/collect_reports.py $(call sanitized_make,tsan,-fsanitize=thread) check \
	    UNIT_TESTS= PYTEST_FLAGS='$(CONCURRENT_TESTS) $(PYTEST_FLAGS)'

# The long forms of the tests that repeat one thing many times.
soak: all
	TYPELINK_SOAK=1 TYPELINK_BUILD=$(abspath $(BUILD)) $(PYTHON) -m pytest -q -s $(PYTEST_FLAGS) tests/e2e/test_soak.py
