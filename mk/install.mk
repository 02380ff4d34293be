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
LIBRARY_FILES := $(foreach name,libe3sym libe3sym-io,$(name).a $(name).so.$(VERSION))
LIBRARY_LINKS := $(foreach name,libe3sym libe3sym-io,$(name).so $(name).so.$(ABI_VERSION))

# $(call install_templates,NAMES,FOLDER) fills in each pkgconfig/NAME.in.
install_templates = for name in $1; do \
    sed -e 's|@PREFIX@|$(PREFIX)|; s|@LIBDIR@|$(LIBDIR)|; s|@INCLUDEDIR@|$(INCLUDEDIR)|' \
        -e 's|@VERSION@|$(VERSION)|; s|@ABI_VERSION@|$(ABI_VERSION)|' \
        -e "s|@CORE_LIBS@|$(CORE_LIBS)|; s|@IO_LIBS@|$(IO_LIBS)|" pkgconfig/$$name.in | \
    install -D -m 644 /dev/stdin "$(DESTDIR)$2/$$name" || exit; done

# The loader finds /usr/local/lib only through its cache.
REFRESH_LOADER = $(if $(DESTDIR),,[ "$$(id -u)" != 0 ] || $(LDCONFIG))
LDCONFIG ?= /sbin/ldconfig

install: all ## install under PREFIX (/usr/local), staged in DESTDIR if that is set
	install -D -m 755 -t "$(DESTDIR)$(BINDIR)" $(BUILD)/e3sym
	install -D -m 644 -t "$(DESTDIR)$(MANDIR)/man1" docs/e3sym.1
	install -D -m 644 -t "$(DESTDIR)$(INCLUDEDIR)" $(HEADERS)
	install -D -m 644 -t "$(DESTDIR)$(LIBDIR)" $(LIBRARY_FILES:%=$(BUILD)/%)
	cp -Pf $(LIBRARY_LINKS:%=$(BUILD)/%) "$(DESTDIR)$(LIBDIR)"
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
