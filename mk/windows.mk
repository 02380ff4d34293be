# Everything for Windows, built here with mingw-w64 and tested under Wine.
.PHONY: windows test-windows setup-windows wine-prefix windows-python
WINDOWS_PACKAGES := gcc-mingw-w64-x86-64-posix gfortran-mingw-w64-x86-64-posix \
    libz-mingw-w64-dev cmake dpkg-dev nasm ninja-build python3 python3-venv
WINE_PACKAGES := wine wine64
CI_PACKAGES += $(WINDOWS_PACKAGES) $(WINE_PACKAGES)

setup-windows: setup ## install what `make windows` and `make test-windows` need
	@$(call install_packages,$(WINDOWS_PACKAGES) $(WINE_PACKAGES))

# ---- The build ----

MINGW := x86_64-w64-mingw32
WINDOWS_CC ?= $(MINGW)-gcc-posix
LAPACK_ROUTINES = $(shell sed -n 's/^void \([ds][a-z0-9]*\)_[^a-z].*/\1/p' lib/base/lapack.c)

# An update of one of Debian's libraries changes the name, so that it is built anew for Windows too.
WINDOWS_LIBRARIES = $(CACHE)/windows-$(call digest,echo $(LAPACK_ROUTINES); \
    cat mk/windows/build_libraries.sh; dpkg-query -W libexpat1-dev libjansson-dev \
    libjpeg62-turbo-dev liblapack-dev liblzf-dev libpng-dev libz-mingw-w64-dev)

build_windows_libraries = mk/windows/build_libraries.sh "$$part" $(LAPACK_ROUTINES)

# $(call for_windows,FOLDER OF LIBRARIES) followed by the goals.
for_windows = $(call cached,$1,$(build_windows_libraries)) && \
    PKG_CONFIG_LIBDIR=$1/lib/pkgconfig PKG_CONFIG_PATH= $(MAKE) \
    $(call variant,windows,'$(WINDOWS_CC)','$(WINDOWS_CC)',-O3) AR=$(MINGW)-ar WITH_STEP= \
    CPPFLAGS='-isystem $1/include' LDFLAGS='-s -L$1/lib' ENVIRONMENTS=$(ENVIRONMENTS)

windows: $(ENVIRONMENTS)/wheel-tools/installed ## the DLLs, the command, the wheel and the Blender add-on for Windows, in build/windows/
	+$(call for_windows,$(WINDOWS_LIBRARIES)) shared wheel blender

# ---- The tests ----

# Those that need no fork, pipe or C++, less the slow ones. Any other such test can be named.
WINDOWS_TESTS ?= os pinned kdtree triangle_tree surface_kernels net_kernels group points proteins \
    spectral threads align symmetrize bop render model io_formats io_rewrite io_scenes io_tables
WINDOWS_PYTHON_TESTS ?= python/tests/test_platform.py

WINE_PREFIX = $(CACHE)/wine-$(call digest,dpkg-query -W wine)
WINE = env WINEPREFIX=$1 WINEDEBUG=-all WINEDLLOVERRIDES=mscoree,mshtml,winemenubuilder.exe= \
    LC_ALL=C.UTF-8 DISPLAY= wine

# conda-forge has a Python for Windows, and PyPI the wheels. $(call pip_for_windows,PYTHON'S FOLDER)
WINDOWS_PYTHON = $(CACHE)/python-$(call digest,cat python/requirements/windows.txt)
pip_for_windows = $(WHEEL_TOOLS)/pip install --quiet --disable-pip-version-check --no-compile \
    --platform win_amd64 --python-version 3.11 --only-binary :all: --target $1
make_windows_python = micromamba create -q -y -p "$$part" --platform win-64 -c conda-forge \
    python=3.11 && $(call pip_for_windows,"$$part/Lib/site-packages") -r python/requirements/windows.txt

wine-prefix:
	$(call cached,$(WINE_PREFIX),$(call WINE,"$$part") wineboot --init 2>"$$part.log" && \
	    WINEPREFIX="$$part" wineserver --wait)

windows-python: $(ENVIRONMENTS)/wheel-tools/installed
	$(call cached,$(WINDOWS_PYTHON),$(make_windows_python))

test-windows: windows wine-prefix windows-python ## test all that under Wine; needs micromamba
	+CK_EXCLUDE_TAGS=slow $(call for_windows,$(WINDOWS_LIBRARIES)) TEST_RUNNER='$(call WINE,$(WINE_PREFIX))' \
	    $(WINDOWS_TESTS:%=test-%) test-under-wine

ifeq ($(SYSTEM),windows)
.PHONY: test-under-wine
INSTALLED := $(abspath $(HOSTS))/installed/Prüfung-試験

# The wheel is installed in a folder whose name is outside ASCII, as many users' homes are.
# Python starts under Wine only if its standard streams are pipes.
test-under-wine: $(HOSTS)/wheel.made $(BLENDER_ZIP)
	tests/windows_files.sh $(BUILD)
	rm -rf $(INSTALLED)
	$(call pip_for_windows,$(INSTALLED)) --no-deps $(WHEEL)
	PYTHONPATH=Z:$(INSTALLED) WINEPATH=Z:$(INSTALLED)/bin E3SYM_BUILD=$(BUILD) bash -o pipefail -c \
	    ': | $(TEST_RUNNER) $(WINDOWS_PYTHON)/python.exe -m pytest -q -p no:cacheprovider \
	    $(WINDOWS_PYTHON_TESTS) 2>&1 | cat'
endif
