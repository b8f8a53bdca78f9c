# The program, the libraries, and the generated sources.

.PHONY: all demo bench clean help FORCE

all: $(BUILD)/kui-trace $(BUILD)/libkuitrace.a $(BUILD)/$(SHARED) ## Build the program and the libraries

help: ## List these targets
	@sed -n 's/^\([a-z_.-]*\):.* ## \(.*\)/\1|\2/p' $(MAKEFILE_LIST) | \
		awk -F '|' '{ printf "%-24s%s\n", $$1, $$2 }'

need-%:
	@tools/packages check $*

# Rewritten only when its content changes, which rebuilds every object: objects compiled with
# different values of KT_BLOCK_BYTES must not be linked together. `make install` reuses the build
# as it is, since sudo may change CC.
FLAGS_STAMP := $(BUILD)/compile-flags
$(FLAGS_STAMP): export COMPILE_FLAGS := $(CC) $(CPPFLAGS) $(CFLAGS)
$(FLAGS_STAMP): $(if $(filter install,$(MAKECMDGOALS)),,FORCE)
	@mkdir -p $(@D)
	@echo "$$COMPILE_FLAGS" | cmp -s - $@ || echo "$$COMPILE_FLAGS" > $@

$(BUILD)/generated/%.pb-c.c: src/%.proto | need-build
	@mkdir -p $(@D)
	protoc-c --proto_path=src --c_out=$(BUILD)/generated $<

$(BUILD)/generated/%.o: $(BUILD)/generated/%.c $(FLAGS_STAMP)
	$(COMPILE) -c -o $@ $<

$(BUILD)/%.o: %.c $(FLAGS_STAMP) | need-build $(PROTOS)
	@mkdir -p $(@D)
	$(COMPILE) $(WARNINGS) -c -o $@ $<

$(BUILD)/kui-trace: $(TOOL_OBJECTS) $(LIB_OBJECTS)
	$(LINK) $^ $(TOOL_LIBS)

# Linked into one object first, so that every symbol outside the public API can be made local.
$(BUILD)/libkuitrace.a: $(LIB_OBJECTS)
	$(LD) -r -o $(BUILD)/kuitrace.o $^
	$(LOCALIZE_HIDDEN) $(BUILD)/kuitrace.o
	$(AR) rcs $@ $(BUILD)/kuitrace.o

$(BUILD)/$(SHARED): $(LIB_OBJECTS) src/libkuitrace.map
	$(LINK) $(SHARED_FLAGS) $(LIB_OBJECTS) $(LIBS)

demo: $(BUILD)/kui-trace ## Run the program on sample inputs
	$< summary testdata/good/launch.kuitrace
	$< convert testdata/good/launch.kuitrace $(BUILD)/launch.pftrace
	$< summary testdata/traces/chromium.json.gz --label data.functionName
	$< report testdata/traces/chromium.json.gz --label data.functionName -o $(BUILD)/chromium.html

bench: $(BUILD)/kui-trace $(patsubst %.c,$(BUILD)/%,$(wildcard tools/bench/*.c)) | need-bench ## Run the benchmarks
	$(PYTHON) -B tools/bench/bench.py $(BUILD) $(BENCH)

# Every object of the program except main(), for tests and benchmarks to link.
$(BUILD)/internal.a: $(filter-out %/main.o,$(TOOL_OBJECTS)) $(LIB_OBJECTS)
	@rm -f $@
	@$(AR) qcs $@ $^

$(BUILD)/tools/bench/%: $(BUILD)/tools/bench/%.o $(BUILD)/internal.a
	$(LINK) $^ $(TOOL_LIBS)

clean: ## Remove the build directory
	rm -rf $(BUILD)

-include $(call find_files,$(addprefix $(BUILD)/,src tools tests generated),*.d)
