# Installation under $(DESTDIR)$(PREFIX), the source archive, and the tests of an installed copy.
.PHONY: install uninstall dist test-installed test-docs
CI_PACKAGES += cmake git

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
MANDIR ?= $(PREFIX)/share/man

HEADERS := $(wildcard include/*.h)
PC_FILES := e3sym.pc e3sym-io.pc
CMAKE_FILES := e3sym-config.cmake e3sym-config-version.cmake
LIBRARY_FILES := libe3sym.a libe3sym-io.a $(notdir $(CORE_SHARED) $(IO_SHARED))
LIBRARY_LINKS := $(call shared_links,e3sym) $(call shared_links,e3sym-io)

# $(call install_templates,NAMES,FOLDER) fills in each pkgconfig/NAME.in.
install_templates = mkdir -p "$(DESTDIR)$2" && for name in $1; do \
    sed -e 's|@PREFIX@|$(PREFIX)|; s|@LIBDIR@|$(LIBDIR)|; s|@INCLUDEDIR@|$(INCLUDEDIR)|' \
        -e 's|@VERSION@|$(VERSION)|; s|@CORE_FILE@|$(notdir $(CORE_SHARED))|; s|@CORE_NAME@|$(CORE_NAME)|' \
        -e 's|@IO_FILE@|$(notdir $(IO_SHARED))|; s|@IO_NAME@|$(IO_NAME)|' \
        -e "s|@CORE_LIBS@|$(CORE_LIBS)|; s|@IO_LIBS@|$(IO_LIBS)|" pkgconfig/$$name.in \
        >"$(DESTDIR)$2/$$name" && chmod 644 "$(DESTDIR)$2/$$name" || exit; done

# $(call install_files,MODE,FILES,FOLDER), with only the options that macOS's install has too.
install_files = mkdir -p "$(DESTDIR)$3" && install -m $1 $2 "$(DESTDIR)$3"

# Linux's loader finds /usr/local/lib only through its cache.
REFRESH_LOADER = $(if $(DESTDIR)$(filter-out linux,$(SYSTEM)),,[ "$$(id -u)" != 0 ] || $(LDCONFIG))
LDCONFIG ?= /sbin/ldconfig

install: all ## install under PREFIX (/usr/local), staged in DESTDIR if that is set
	$(call install_files,755,$(BUILD)/e3sym,$(BINDIR))
	$(call install_files,644,docs/e3sym.1,$(MANDIR)/man1)
	$(call install_files,644,$(HEADERS),$(INCLUDEDIR))
	$(call install_files,644,$(LIBRARY_FILES:%=$(BUILD)/%),$(LIBDIR))
	cp -RPf $(LIBRARY_LINKS:%=$(BUILD)/%) "$(DESTDIR)$(LIBDIR)"
	@$(call install_templates,$(PC_FILES),$(LIBDIR)/pkgconfig)
	@$(call install_templates,$(CMAKE_FILES),$(LIBDIR)/cmake/e3sym)
	$(REFRESH_LOADER)

uninstall: ## remove what install put there
	rm -f "$(DESTDIR)$(BINDIR)/e3sym" "$(DESTDIR)$(MANDIR)/man1/e3sym.1" \
	    $(HEADERS:include/%="$(DESTDIR)$(INCLUDEDIR)/%") \
	    $(patsubst %,"$(DESTDIR)$(LIBDIR)/%",$(LIBRARY_FILES) $(LIBRARY_LINKS) \
	        $(PC_FILES:%=pkgconfig/%) $(CMAKE_FILES:%=cmake/e3sym/%))
	[ ! -d "$(DESTDIR)$(LIBDIR)/cmake/e3sym" ] || rmdir "$(DESTDIR)$(LIBDIR)/cmake/e3sym"
	$(REFRESH_LOADER)

dist: ## the committed source, as build/e3sym-VERSION.tar.gz
	@mkdir -p $(BUILD)
	git archive --prefix=e3sym-$(VERSION)/ -o $(BUILD)/e3sym-$(VERSION).tar.gz HEAD

test-installed: all $(TOOLS)/installed ## install to a temporary folder, and run examples/ on it
	MAKE="$(MAKE)" PYTHON=$(abspath $(TOOLS))/python tests/installed/run.sh

.SECONDEXPANSION:
test-docs: all $$(DOCS_PYTHON) ## run the examples in README.md and docs/
	MAKE="$(MAKE)" $(DOCS_PYTHON) tests/docs/run_examples.py $(wildcard README.md docs/*.md)
