# Installing, and the source tarball.

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share

HEADERS := $(wildcard include/kuitrace/*.h)
DIST := kui-trace-$(VERSION)

.PHONY: install uninstall dist

# $(call install_file,SOURCE,DIRECTORY,NAME,MODE), which `uninstall` turns into the opposite.
install_file = install -d "$(DESTDIR)$(2)" && install -m $(4) $(1) "$(DESTDIR)$(2)/$(3)"
uninstall: install_file = rm -f "$(DESTDIR)$(2)/$(3)"

define process_files
$(call install_file,$(BUILD)/kui-trace,$(BINDIR),kui-trace,755)
$(call install_file,$(BUILD)/libkuitrace.a,$(LIBDIR),libkuitrace.a,644)
$(call install_file,$(BUILD)/$(SHARED),$(LIBDIR),$(SHARED),755)
$(call install_file,$(BUILD)/kuitrace.pc,$(LIBDIR)/pkgconfig,kuitrace.pc,644)
$(call install_file,$(BUILD)/kui-trace.1,$(DATADIR)/man/man1,kui-trace.1,644)
$(call install_file,$(BUILD)/completions.bash,$(DATADIR)/bash-completion/completions,kui-trace,644)
$(call install_file,$(BUILD)/completions.zsh,$(DATADIR)/zsh/site-functions,_kui-trace,644)
$(call install_file,$(BUILD)/completions.fish,$(DATADIR)/fish/vendor_completions.d,kui-trace.fish,644)
$(foreach header,$(HEADERS),$(call install_file,$(header),$(INCLUDEDIR)/kuitrace,$(notdir $(header)),644) &&) true
endef

$(BUILD)/kui-trace.1: $(BUILD)/kui-trace
	$< help --man > $@

$(BUILD)/completions.%: $(BUILD)/kui-trace
	$< completions $* > $@

# Always made again, because it holds the PREFIX.
.PHONY: $(BUILD)/kuitrace.pc
$(BUILD)/kuitrace.pc:
	@mkdir -p $(@D) && rm -f $@
	printf '%s\n' 'libdir=$(LIBDIR)' 'includedir=$(INCLUDEDIR)' '' 'Name: kuitrace' \
		'Description: Record, query, compare and export performance traces and profiles' \
		'Version: $(VERSION)' 'Requires.private: $(LIB_MODULES)' 'Cflags: -I"$${includedir}"' \
		'Libs: -L"$${libdir}" -lkuitrace' 'Libs.private: -lm -pthread' > $@

install: all $(addprefix $(BUILD)/,kuitrace.pc kui-trace.1 completions.bash completions.zsh completions.fish) ## Install under PREFIX
	$(process_files)
	ln -sf $(SHARED) "$(DESTDIR)$(LIBDIR)/$(SHARED_LINK)"

uninstall: ## Remove what install wrote
	$(process_files)
	rm -f "$(DESTDIR)$(LIBDIR)/$(SHARED_LINK)"
	rmdir "$(DESTDIR)$(INCLUDEDIR)/kuitrace" 2>/dev/null || true

dist: ## Write the source tarball of the last commit
	@mkdir -p $(BUILD)
	git archive --prefix=$(DIST)/ --output=$(BUILD)/$(DIST).tar.gz HEAD
