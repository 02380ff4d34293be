# Everything for Windows, built here with mingw-w64 and tested under Wine.
.PHONY: windows test-windows setup-windows in-wine-python
WINDOWS_PACKAGES := gcc-mingw-w64-x86-64-posix gfortran-mingw-w64-x86-64-posix \
    libz-mingw-w64-dev cmake dpkg-dev nasm ninja-build python3 python3-venv
WINE_PACKAGES := wine wine64
CI_PACKAGES += $(WINDOWS_PACKAGES) $(WINE_PACKAGES)

setup-windows: setup ## install what `make windows` and `make test-windows` need
	@$(call install_packages,$(WINDOWS_PACKAGES) $(WINE_PACKAGES))

# What is others' work is kept here, for every build folder.
CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/e3sym

# $(call cached,FOLDER,COMMAND) has the command fill "$$part", unless the folder is there already.
cached = mkdir -p $(CACHE) && part=$1.part flock $1.lock sh -ec \
    '[ -d $1 ] || { rm -rf "$$part"; $2; mv "$$part" $1; }'

# $(call digest,COMMAND) names what the command prints.
digest = $(shell { $1; } 2>/dev/null | cksum | cut -d' ' -f1)

# ---- The build ----

MINGW := x86_64-w64-mingw32
WINDOWS_CC ?= $(MINGW)-gcc-posix
LAPACK_ROUTINES = $(shell sed -n 's/^void \([ds][a-z0-9]*\)_[^a-z].*/\1/p' lib/base/lapack.c)

# An update of one of Debian's libraries changes the name, so that it is built anew for Windows too.
WINDOWS_LIBRARIES = $(CACHE)/windows-$(call digest,echo $(LAPACK_ROUTINES); \
    cat mk/windows/build_libraries.sh; dpkg-query -W libexpat1-dev libjansson-dev \
    libjpeg62-turbo-dev liblapack-dev liblzf-dev libpng-dev libz-mingw-w64-dev)

# $(call for_windows,FOLDER OF LIBRARIES) followed by the goals.
for_windows = $(call cached,$1,mk/windows/build_libraries.sh "$$part" $(LAPACK_ROUTINES)) && \
    PKG_CONFIG_LIBDIR=$1/lib/pkgconfig PKG_CONFIG_PATH= $(MAKE) \
    $(call variant,windows,'$(WINDOWS_CC)',false,-O3) AR=$(MINGW)-ar ENVIRONMENTS=$(ENVIRONMENTS) \
    CPPFLAGS='-isystem $1/include' LDFLAGS='-s -L$1/lib' LICENSES=$1/licenses

windows: ## the DLLs, the command, the wheel and the Blender add-on for Windows, in build/windows/
	+$(call for_windows,$(WINDOWS_LIBRARIES)) all wheel blender

windows-%:
	+$(call for_windows,$(WINDOWS_LIBRARIES)) $(BUILD)/windows/$*
