# Builds the client and the daemon. The other targets are in mk/, one topic a file.
VERSION := 0.1.0
LLVM_MAJOR := 22
LLVM_CONFIG ?= llvm-config-$(LLVM_MAJOR)
BUILD ?= build
CFLAGS ?= -O2 -g
PYTHON ?= /usr/bin/python3
JOBS := $(shell nproc)

sources = $(sort $(foreach folder,$(wildcard $(1)),$(shell find $(folder) -name '*.c')))
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))
COMMON_SOURCES := $(call sources,common)
CLIENT_SOURCES := $(call sources,client)
DAEMON_SOURCES := $(call sources,facts store daemon)
SOURCES := $(COMMON_SOURCES) $(CLIENT_SOURCES) $(DAEMON_SOURCES)

# Each is looked up once, on first use, so that targets which install packages need none of them.
once = $(eval $(1) := $$(shell $(2)))$($(1))
CLIENT_PACKAGES := glib-2.0 libcjson libxxhash
DAEMON_PACKAGES := $(CLIENT_PACKAGES) libuv sqlite3
INCLUDES = $(call once,INCLUDES,pkg-config --cflags-only-I $(DAEMON_PACKAGES))
LLVM_INCLUDE = $(call once,LLVM_INCLUDE,$(LLVM_CONFIG) --includedir)
CLIENT_LIBS = $(shell pkg-config --libs $(CLIENT_PACKAGES)) -lm
DAEMON_LIBS = $(shell pkg-config --libs $(DAEMON_PACKAGES); $(LLVM_CONFIG) --ldflags --libs) -liberty -lm
SOURCE_FLAGS = -std=c17 -D_GNU_SOURCE -DTYPELINK_VERSION='"$(VERSION)"' -I. \
               $(INCLUDES:-I%=-isystem %) -isystem $(LLVM_INCLUDE) \
               -Wall -Wextra -Wstrict-prototypes $(CPPFLAGS)

.PHONY: all clean check-llvm
all: $(BUILD)/typelink $(BUILD)/typelinkd

$(BUILD)/typelink: $(call objects,$(CLIENT_SOURCES) $(COMMON_SOURCES))
	@echo "  LD $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(CLIENT_LIBS)

$(BUILD)/typelinkd: $(call objects,$(DAEMON_SOURCES) $(COMMON_SOURCES))
	@echo "  LD $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(DAEMON_LIBS)

$(BUILD)/obj/%.o: %.c Makefile | check-llvm
	@mkdir -p $(@D)
	@echo "  CC $<"
	@$(CC) $(SOURCE_FLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/obj/store/schema.o: schema.sql

check-llvm:
	@found=$$($(LLVM_CONFIG) --version 2>/dev/null); case $$found in $(LLVM_MAJOR).*) ;; *) \
	    echo "typelink needs LLVM $(LLVM_MAJOR), but $(LLVM_CONFIG) $${found:+is version }$${found:-was not found}." >&2; \
	    echo "Run 'make setup', or name LLVM $(LLVM_MAJOR)'s llvm-config: make LLVM_CONFIG=PATH" >&2; exit 1;; esac

clean:
	rm -rf $(BUILD)

include $(wildcard mk/*.mk)
-include $(patsubst %.o,%.d,$(call objects,$(SOURCES)))
