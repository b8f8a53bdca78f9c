# `make` builds build/kui-trace and the libraries. `make help` lists the other targets.

VERSION := $(shell sed -n 's/^.define KT_VERSION "\(.*\)"/\1/p' include/kuitrace/base.h)
BUILD ?= build
CFLAGS ?= -O3 -g
PKG_CONFIG ?= pkg-config
PYTHON ?= python3
OBJCOPY ?= objcopy
# The suffix of the clang, clang-format and clang-tidy executables.
export LLVM_SUFFIX ?= -22

# $(call find_files,DIRECTORIES,PATTERN) searches recursively.
find_files = $(sort $(shell find $(1) -name '$(2)' 2>/dev/null))
get_objects = $(patsubst %.c,$(BUILD)/%.o,$(1))
get_package_flags = $(shell $(PKG_CONFIG) $(1) 2>/dev/null)
get_system_includes = $(patsubst -I%,-isystem %,$(call get_package_flags,--cflags-only-I $(1)))

LIB_MODULES := zlib libisal libzstd libxxhash libutf8proc libprotobuf-c
DEP_CFLAGS := $(call get_system_includes,$(LIB_MODULES) ncursesw)
LIBS := $(call get_package_flags,--libs $(LIB_MODULES)) -lm -pthread
TOOL_LIBS := $(call get_package_flags,--libs ncursesw) $(LIBS)
SOURCE_FLAGS = -std=c23 -D_GNU_SOURCE -D_DARWIN_C_SOURCE -D_FILE_OFFSET_BITS=64 \
	-Iinclude -Isrc $(INCLUDE_FLAGS) -isystem $(BUILD)/generated $(DEP_CFLAGS)
$(BUILD)/tools/%.o tidy/tools/%: private INCLUDE_FLAGS := -Itools
$(BUILD)/tests/%.o tidy/tests/%: private INCLUDE_FLAGS = -Itools -Itests $(call get_system_includes,cmocka libcjson)
WARNINGS := -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes \
	-Wformat=2 -Wimplicit-fallthrough -Wvla $(WERROR)
# -MD and not -MMD, because the generated headers are included as system headers.
COMPILE = $(CC) $(SOURCE_FLAGS) $(CPPFLAGS) $(CFLAGS) -pthread -fPIC -fvisibility=hidden -MD -MP
LINK = $(CC) $(CFLAGS) $(LDFLAGS) -o $@

PROTOS := $(patsubst src/%.proto,$(BUILD)/generated/%.pb-c.c,$(call find_files,src,*.proto))
LIB_OBJECTS := $(call get_objects,$(call find_files,src,*.c)) $(PROTOS:.c=.o)
TOOL_OBJECTS := $(call get_objects,$(call find_files,tools/kui-trace,*.c))

ifeq ($(shell uname),Darwin)
SHARED := libkuitrace.0.dylib
SHARED_LINK := libkuitrace.dylib
SHARED_FLAGS = -dynamiclib -install_name $(LIBDIR)/$(SHARED) -Wl,-dead_strip
LOCALIZE_HIDDEN := true
else
SHARED := libkuitrace.so.0
SHARED_LINK := libkuitrace.so
SHARED_FLAGS := -shared -Wl,-soname,$(SHARED),--version-script=src/libkuitrace.map,--gc-sections
LOCALIZE_HIDDEN := $(OBJCOPY) --localize-hidden
endif

.DEFAULT_GOAL := all
.PHONY: deps
.DELETE_ON_ERROR:
.SECONDARY:

# The other goals run in a second make, because pkg-config must run after the packages are installed.
ifneq ($(filter deps,$(MAKECMDGOALS)),)
DEFERRED_GOALS := $(filter-out deps,$(MAKECMDGOALS))
deps:
	tools/packages install build $(DEFERRED_GOALS)
	$(if $(DEFERRED_GOALS),$(MAKE) -j$$(getconf _NPROCESSORS_ONLN) $(DEFERRED_GOALS))
.PHONY: $(DEFERRED_GOALS)
$(DEFERRED_GOALS): deps
	@:
else
include tools/make/build.mk tools/make/test.mk tools/make/lint.mk tools/make/web.mk tools/make/install.mk
endif
