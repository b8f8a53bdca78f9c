# Linters, formatters and editor support.

C_FILES := $(call find_files,include src tools tests docs,*.[ch])
TIDY_GOALS := $(addprefix tidy/,$(filter %.c,$(C_FILES)))

.PHONY: lint check-layers format compile_commands.json

lint: check-layers lint-web $(TIDY_GOALS) | need-lint ## Run every linter and the type checkers
	clang-format$(LLVM_SUFFIX) --dry-run --Werror $(C_FILES)
	black --quiet --check --diff tests tools
	flake8 tests tools
	mypy --cache-dir $(BUILD)/mypy
	shellcheck .ci/run tools/packages

check-layers: ## Check the dependencies between directories and between files
	$(PYTHON) -B tools/lint/check_layers.py

tidy/%: $(PROTOS) | need-lint
	clang-tidy$(LLVM_SUFFIX) --quiet $* -- $(SOURCE_FLAGS) $(WARNINGS) -fno-caret-diagnostics

format: format-web | need-format ## Format the C and Python sources
	clang-format$(LLVM_SUFFIX) -i $(C_FILES)
	black --quiet tests tools

compile_commands.json: private INCLUDE_FLAGS := -Itools -Itests
compile_commands.json: $(PROTOS) ## Write the compilation database for clangd
	@printf '%s\n' $(filter %.c,$(C_FILES)) | awk -v flags='$(SOURCE_FLAGS) $(WARNINGS)' '{ \
		printf "%s\n{\"directory\": \"$(CURDIR)\", \"file\": \"%s\", \"command\": \"cc %s -c %s\"}", \
			NR == 1 ? "[" : ",", $$0, flags, $$0 } END { print "]" }' > $@
