# Builds build/btprof, and writes nowhere else. `contrib/bootstrap` installs what this needs.

BUILD ?= build
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config

WARNINGS := -Wall -Wextra -Wshadow -Wconversion -Wformat=2 -Wno-format-nonliteral -Wundef \
	-Wstrict-prototypes -Wmissing-prototypes -Wvla -Wwrite-strings $(if $(WERROR),-Werror)
LANGUAGE := -std=gnu11 -D_GNU_SOURCE -Isrc
SANITIZE_FLAGS := $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all -fno-omit-frame-pointer)

# pkg-config name : Debian package
PACKAGES := sqlite3:libsqlite3-dev libcjson:libcjson-dev libzstd:libzstd-dev zlib:zlib1g-dev
MODULES := $(foreach package,$(PACKAGES),$(firstword $(subst :, ,$(package))))

ifneq ($(filter-out clean format,$(or $(MAKECMDGOALS),all)),)
ifeq ($(shell command -v $(PKG_CONFIG)),)
$(error pkg-config is missing. On Debian: apt-get install pkg-config, or run contrib/bootstrap)
endif
MISSING := $(shell for package in $(PACKAGES); do \
		$(PKG_CONFIG) --exists $${package%:*} || echo $${package#*:}; done; \
	$(CC) $(CPPFLAGS) -E -include libiberty/demangle.h -x c /dev/null >/dev/null 2>&1 || echo libiberty-dev)
ifneq ($(MISSING),)
$(error Libraries are missing. On Debian: apt-get install $(MISSING), or run contrib/bootstrap)
endif
# The wrapper starts once per compile, under the build's own LD_LIBRARY_PATH. So libraries are linked
# statically where that is possible, and otherwise found through DT_RPATH, which outranks that variable.
library_file = $(firstword $(realpath $(shell $(PKG_CONFIG) --variable=libdir $(1))/$(2) $(shell $(CC) -print-file-name=$(2))))
library = $(call library_file,$(1),$(patsubst -l%,lib%.$(2),$(firstword $(shell $(PKG_CONFIG) --libs-only-l $(1)))))
link_flags = $(or $(call library,$(1),a),$(shell $(PKG_CONFIG) --libs $(1)) -Xlinker -rpath=$(dir $(call library,$(1),so)))
LIBRARIES := $(foreach module,$(MODULES),$(call link_flags,$(module))) -liberty -lm -pthread -ldl -lrt \
	-Wl,--disable-new-dtags
INCLUDES := $(shell $(PKG_CONFIG) --cflags $(MODULES) | sed 's/-I/-isystem /g')
endif

COMPILE = $(CC) $(LANGUAGE) $(INCLUDES) $(CPPFLAGS) $(WARNINGS) $(CFLAGS) -MMD -MP
LINK = $(CC) $(CFLAGS) $(SANITIZE_FLAGS) $(LDFLAGS) -Wl,--as-needed

objects = $(patsubst %.c,$(BUILD)/%.o,$(1))
SAMPLER_OBJECTS := $(call objects,$(filter-out src/preload/tracer%,$(wildcard src/preload/*.c)))
TRACER_OBJECTS := $(call objects,$(wildcard src/preload/tracer*.c) src/preload/chunk.c)
CLI_OBJECTS := $(call objects,$(wildcard src/cli/*.c))
CORE_OBJECTS := $(call objects,$(filter-out src/cli/% src/preload/%,$(wildcard src/*/*.c)))
UNIT_OBJECTS := $(call objects,$(wildcard tests/unit/*.c))
FUZZERS := $(patsubst tests/fuzz/%.c,$(BUILD)/fuzz/%,$(wildcard tests/fuzz/*.c))
C_FILES := $(wildcard src/*/*.[ch] tests/*/*.[ch])

.PHONY: all test fuzzers format clean print-compile-flags
.DELETE_ON_ERROR:
.SECONDARY:

all: $(BUILD)/btprof

$(BUILD)/btprof: $(CLI_OBJECTS) $(CORE_OBJECTS)
	$(LINK) -o $@ $^ $(LIBRARIES)

$(BUILD)/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(COMPILE) $(SANITIZE_FLAGS) -Wa,-I$(BUILD) -c -o $@ $<

# These run inside other programs, so they take no sanitizer and export only their hooks.
$(BUILD)/src/preload/%.o: src/preload/%.c Makefile
	@mkdir -p $(@D)
	$(COMPILE) -fno-sanitize=all -fPIC -fvisibility=hidden -c -o $@ $<

$(BUILD)/sampler.so: $(SAMPLER_OBJECTS)
$(BUILD)/tracer.so: $(TRACER_OBJECTS)
$(BUILD)/sampler.so $(BUILD)/tracer.so:
	$(CC) -shared -s -Wl,-z,now,-z,defs,--as-needed -o $@ $^ -pthread -ldl -lrt

$(BUILD)/src/toolchain/gcc.o: $(BUILD)/sampler.so
$(BUILD)/src/capture/run.o: $(BUILD)/tracer.so
$(BUILD)/src/output/report.o: $(wildcard src/output/report/*)
$(BUILD)/src/store/store.o: $(wildcard schema/*.sql)

$(BUILD)/unit-tests: $(UNIT_OBJECTS) $(CORE_OBJECTS)
	$(LINK) -o $@ $^ $(LIBRARIES) -lcmocka

$(BUILD)/fuzz/%: $(BUILD)/tests/fuzz/%.o $(CORE_OBJECTS)
	@mkdir -p $(@D)
	$(LINK) -fsanitize=fuzzer -o $@ $^ $(LIBRARIES)

fuzzers: $(FUZZERS)

test:
	tests/run

format:
	@clang-format -i $(C_FILES)

clean:
	rm -rf $(BUILD)

print-compile-flags:
	@echo $(LANGUAGE) $(INCLUDES) $(WARNINGS)

-include $(wildcard $(BUILD)/*/*/*.d)
