# Tests and fuzzers.

UNIT_TEST_SOURCES := $(call find_files,tests,*_test.c)
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(UNIT_TEST_SOURCES))
SUPPORT_OBJECTS := $(call get_objects,$(call find_files,tests/support,*.c))

RUN_PYTHON_TESTS = KUI_TRACE=$(abspath $(BUILD)/kui-trace) PYTHONPATH=tests/support \
	$(PYTHON) -B -m unittest discover -s

.PHONY: test test-unit test-cli test-package test-browser test-sanitized test-threads coverage

test: test-unit test-cli all ## Run the unit, command-line and package tests
	@$(MAKE) --no-print-directory test-package

# A small block size makes small inputs cross many block boundaries and start threads.
SANITIZED_CFLAGS := -O1 -g -DKT_BLOCK_BYTES=512 -fno-sanitize-recover=all
# No test expects exit status 99.
test-sanitized: export ASAN_OPTIONS := exitcode=99
test-sanitized: export UBSAN_OPTIONS := exitcode=99
test-sanitized: export LSAN_OPTIONS := suppressions=$(abspath tests/support/lsan_suppressions.txt):print_suppressions=0
test-sanitized: ## Run the unit and command-line tests under ASan and UBSan
	$(MAKE) BUILD=$(BUILD)/asan CFLAGS='$(SANITIZED_CFLAGS) -fsanitize=address,undefined' \
		test-unit test-cli

THREAD_TEST_SOURCES := $(wildcard tests/recorder/recorder_test.c tests/base/thread_pool_test.c)
test-threads: ## Run the concurrency tests under TSan
	$(MAKE) BUILD=$(BUILD)/tsan CFLAGS='$(SANITIZED_CFLAGS) -fsanitize=thread' \
		test-unit test-cli UNIT_TEST_SOURCES='$(THREAD_TEST_SOURCES)' ONLY=test_threads.py

coverage: | need-coverage ## Report line and branch coverage
	$(MAKE) BUILD=$(BUILD)/coverage CFLAGS='-O0 --coverage -fprofile-update=atomic' test-unit test-cli
	gcovr --print-summary --filter src/ --filter tools/kui-trace/ $(BUILD)/coverage

$(BUILD)/tests/support.a: $(SUPPORT_OBJECTS)
	@rm -f $@
	@$(AR) qcs $@ $^

TEST_ARCHIVES := $(BUILD)/tests/support.a $(BUILD)/internal.a

$(BUILD)/tests/%_test: $(BUILD)/tests/%_test.o $(TEST_ARCHIVES)
	$(LINK) $^ $(TEST_LDFLAGS) $(call get_package_flags,--libs cmocka libcjson) $(TOOL_LIBS)

$(call get_objects,$(UNIT_TEST_SOURCES)) $(SUPPORT_OBJECTS): | need-test

# Apple's linker has no --wrap.
$(BUILD)/%allocation_failure_test: TEST_LDFLAGS := -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc
ifeq ($(shell uname),Darwin)
UNIT_TESTS := $(filter-out %allocation_failure_test,$(UNIT_TESTS))
endif

# For the tests of decimal commas. macOS has the locale built in.
$(BUILD)/locales: | need-test
	mkdir -p $@
	test ! -e /usr/share/i18n/locales/de_DE || localedef -i de_DE -f UTF-8 $@/de_DE.UTF-8
export TEST_LOCALES := $(abspath $(BUILD)/locales)

# Each test program and each file of command-line tests is a goal, so that `make -j` runs them in
# parallel. Their output is printed as a unit.
ONLY ?= test_*.py
UNIT_TEST_GOALS := $(addprefix run-unit/,$(UNIT_TESTS))
CLI_TEST_GOALS := $(addprefix run-cli/,$(notdir $(wildcard tests/cli/$(ONLY))))
run_buffered = output=$$($(1) 2>&1); status=$$?; printf '%s\n%s\n' '$*' "$$output"; exit $$status
.PHONY: $(UNIT_TEST_GOALS) $(CLI_TEST_GOALS)

test-unit: $(UNIT_TEST_GOALS) ## Run the C unit tests
$(UNIT_TEST_GOALS): run-unit/%: % | $(BUILD)/locales
	@$(call run_buffered,$<)

test-cli: $(or $(CLI_TEST_GOALS),tests/cli/$(ONLY)) ## Run the command-line tests; ONLY=test_stats.py selects one file
$(CLI_TEST_GOALS): run-cli/%: $(BUILD)/kui-trace | $(BUILD)/locales
	@$(call run_buffered,$(RUN_PYTHON_TESTS) tests/cli -p $*)

test-package: all | need-test ## Test installation and the public headers
	+$(RUN_PYTHON_TESTS) tests/package

test-browser: $(BUILD)/kui-trace | need-test-browser ## Test the SVG and HTML output in Chromium
	$(RUN_PYTHON_TESTS) tests/browser -p '$(ONLY)'

# The fuzzer tests/fuzz/NAME_fuzz.c is seeded from the directories called NAME under testdata/, or
# else from the recordings. Findings are written to $(FUZZ).
FUZZ := build/fuzz
FUZZ_SECONDS ?= 60
FUZZ_MAX_BYTES ?= 16384
FUZZERS ?= $(patsubst tests/fuzz/%_fuzz.c,%,$(wildcard tests/fuzz/*_fuzz.c))
FUZZ_CFLAGS := -O1 -g -DKT_BLOCK_BYTES=128 -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all

.PHONY: fuzzers fuzz
fuzzers: | need-fuzz ## Build the fuzzers
	$(MAKE) BUILD=$(FUZZ) CC=clang$(LLVM_SUFFIX) CFLAGS='$(FUZZ_CFLAGS)' $(FUZZERS:%=$(FUZZ)/tests/fuzz/%_fuzz)

fuzz: fuzzers ## Run each of FUZZERS for FUZZ_SECONDS
	set -e; for name in $(FUZZERS); do \
		mkdir -p $(FUZZ)/corpus/$$name; \
		$(FUZZ)/tests/fuzz/$${name}_fuzz -max_total_time=$(FUZZ_SECONDS) -max_len=$(FUZZ_MAX_BYTES) -timeout=10 \
			-print_final_stats=1 -artifact_prefix=$(FUZZ)/$$name- $(FUZZ)/corpus/$$name \
			$$(find testdata -type d -name $$name | grep . || echo testdata/good testdata/fuzz); \
	done

$(BUILD)/tests/%_fuzz: $(BUILD)/tests/%_fuzz.o $(TEST_ARCHIVES)
	$(LINK) -fsanitize=fuzzer $^ $(call get_package_flags,--libs libcjson) $(TOOL_LIBS)
