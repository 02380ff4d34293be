# The Python wheel, the Blender add-on and the MeshLab plugin, and their tests in the real hosts.
.PHONY: wheel wheel-files blender meshlab install-meshlab setup-wheel setup-meshlab setup-hosts \
    test-python test-blender test-meshlab test-hosts bench-hosts
HOSTS := $(BUILD)/hosts
PACKAGE_SOURCES := $(wildcard python/e3sym/*.py) python/e3sym/py.typed

# Each python/requirements/NAME.txt has an environment of its own. A cross build borrows them.
ENVIRONMENTS ?= $(HOSTS)
WHEEL_TOOLS := $(ENVIRONMENTS)/wheel-tools/bin
$(ENVIRONMENTS)/%/installed: python/requirements/%.txt
	python3 -m venv --clear $(@D)
	$(@D)/bin/pip install --quiet --disable-pip-version-check --no-compile -r $<
	touch $@

# ---- What a package carries ----

# The Debian packages whose code is linked into the core, and into the rest. stb is in assimp.
CORE_LINKED_linux := liblapack-dev libblas-dev
CORE_LINKED_windows := liblapack-dev gcc-mingw-w64-base mingw-w64-common
IO_LINKED_linux := libexpat1-dev libstb-dev
IO_LINKED_windows := libexpat1-dev libjansson-dev libjpeg62-turbo-dev liblzf-dev libpng-dev \
    libz-mingw-w64-dev

# $(call collect_licenses,FOLDER,LINKED PACKAGES,BINARIES)
collect_licenses = mk/collect_licenses.sh $1 $2 $(if $(filter linux,$(SYSTEM)),$3)

# $(call copy,FILE,PATH) leaves out a Linux binary's symbols.
copy = install -m 755 $(if $(filter linux,$(SYSTEM)),-s) $1 $2

# $(call lay_out,FOLDER,IO LIBRARY,COMMAND,HELPER OR NOTHING) for python/build_hook.py. The library
# and the command each look for the helper beside themselves.
define lay_out
rm -rf $1 && mkdir -p $1/lib $1/bin
$(call copy,$(CORE_SHARED),$1/lib/$(CORE_NAME))
$(call copy,$2,$1/lib/$(IO_NAME))
$(call copy,$3$(PROGRAM_SUFFIX),$1/bin)
$(if $4,$(call copy,$4$(PROGRAM_SUFFIX),$1/lib) && $(call copy,$4$(PROGRAM_SUFFIX),$1/bin))
endef

# ---- Python ----

# For pip, which builds for this machine alone.
wheel-files: shared $(BUILD)/e3sym $(BUILD)/e3sym-import
	$(call lay_out,$(HOSTS)/native,$(IO_SHARED),$(BUILD)/e3sym,$(BUILD)/e3sym-import)

# A wheel for other machines. auditwheel bundles each shared library but expat, which it takes for
# granted and slim systems lack, so that is linked in. OpenCASCADE is left out for its size.
BUNDLE := $(HOSTS)/bundle
ifeq ($(SYSTEM),linux)
BUNDLED := $(HOSTS)/$(notdir $(IO_SHARED)) $(HOSTS)/e3sym $(HOSTS)/e3sym-import
BUNDLING_LIBS = $(IO_LIBS:-lexpat=-l:libexpat.a) $(CORE_LIBS)
finish_wheel = PATH="$(abspath $(WHEEL_TOOLS)):$$PATH" auditwheel repair -z 1 -w $2 $1

$(HOSTS)/$(notdir $(IO_SHARED)): $(IO_OBJECTS) $(CORE_SHARED) $(BUILD)/libe3sym.a
	@mkdir -p $(@D)
	$(call link_shared,e3sym-io,$(IO_INPUTS) $(BUNDLING_LIBS))
$(HOSTS)/e3sym: $(COMMAND_OBJECTS) $(BUILD)/libe3sym-io.a $(BUILD)/libe3sym.a
	$(call link_program,$^ $(COMMAND_LIBS) $(BUNDLING_LIBS))
$(HOSTS)/e3sym-import: $(wildcard import/* lib/base/os/* lib/base/os.h)
	$(MAKE) BUILD=$(HOSTS) WITH_STEP= $@
	touch $@
else
BUNDLED := $(IO_SHARED) $(BUILD)/e3sym
finish_wheel = mkdir -p $2 && mv $1 $2
endif

# The wheel's own name depends on this machine's C library.
WHEEL := $(BUILD)/wheel/e3sym-$(VERSION)-*.whl
wheel: $(HOSTS)/wheel.made ## a wheel that holds every library it needs, in build/wheel/
$(HOSTS)/wheel.made: $(BUNDLED) $(PACKAGE_SOURCES) pyproject.toml python/build_hook.py \
        $(ENVIRONMENTS)/wheel-tools/installed
	rm -rf $(HOSTS)/unfinished $(BUILD)/wheel
	$(call lay_out,$(BUNDLE),$(word 1,$(BUNDLED)),$(word 2,$(BUNDLED)),$(word 3,$(BUNDLED)))
	$(call collect_licenses,$(BUNDLE)/lib/licenses,$(CORE_LINKED_$(SYSTEM)) $(IO_LINKED_$(SYSTEM)),$(BUNDLED))
	E3SYM_WHEEL_FILES=$(abspath $(BUNDLE)) E3SYM_WHEEL_PLATFORM=$(if $(filter windows,$(SYSTEM)),win_amd64) \
	    $(WHEEL_TOOLS)/hatchling build -t wheel -d $(HOSTS)/unfinished
	$(call finish_wheel,$(HOSTS)/unfinished/*.whl,$(BUILD)/wheel)
	touch $@

DOCS_PYTHON := $(HOSTS)/with-wheel/bin/python
$(DOCS_PYTHON): $(HOSTS)/wheel.made $(HOSTS)/tests/installed
	python/install_in.sh $(HOSTS)/tests $(HOSTS)/with-wheel $(WHEEL)

# $(call run_pytest,TESTS) runs them in a temporary folder, on a wheel that it installs there.
run_pytest = folder=$$(mktemp -d) && trap 'rm -rf "$$folder"' EXIT && \
    python/install_in.sh $(HOSTS)/tests "$$folder/env" $(WHEEL) && cd "$$folder" && \
    E3SYM_BUILD=$(abspath $(BUILD)) MAKEFLAGS= env/bin/python -m pytest -q -p no:cacheprovider \
    -o faulthandler_timeout=600 -o faulthandler_exit_on_timeout=true $(abspath $1)

test-python: $(HOSTS)/wheel.made $(BUILD)/e3sym_blender-$(VERSION).zip $(HOSTS)/tests/installed ## test the wheel, with Dask too
	$(call run_pytest,python/tests)

# ---- Blender ----

BLENDER_ZIP := $(BUILD)/e3sym_blender-$(VERSION).zip
ADDON_SOURCES := $(wildcard plugins/blender/e3sym_blender/*.*)
ADDON := $(HOSTS)/addon/e3sym_blender
BLENDER_PLATFORM := $(SYSTEM)-$(if $(filter x86_64%,$(MACHINE)),x64,arm64)

# Each zip is for one of the manifest's platforms, and says so. On Linux it has an OpenMP runtime,
# since Blender's own builds bring none.
blender: $(BLENDER_ZIP) ## the Blender add-on, as build/e3sym_blender-VERSION.zip
$(BLENDER_ZIP): $(ADDON_SOURCES) $(PACKAGE_SOURCES) $(CORE_SHARED) $(ENVIRONMENTS)/wheel-tools/installed
	rm -rf $(ADDON)
	install -D -m 644 -t $(ADDON) $(ADDON_SOURCES) LICENSE
	install -D -m 644 -t $(ADDON)/e3sym $(PACKAGE_SOURCES)
	sed -i 's/^platforms = .*/platforms = ["$(BLENDER_PLATFORM)"]/' $(ADDON)/blender_manifest.toml
	$(call collect_licenses,$(ADDON)/e3sym/lib/licenses,$(CORE_LINKED_$(SYSTEM)),$(CORE_SHARED))
	$(call copy,$(CORE_SHARED),$(ADDON)/e3sym/lib/$(CORE_NAME))
ifeq ($(SYSTEM),linux)
	cp -L $$(ldd $(CORE_SHARED) | awk '/libg?omp/ { print $$3 }') $(ADDON)/e3sym/lib
	$(WHEEL_TOOLS)/patchelf --set-rpath '$$ORIGIN' $(ADDON)/e3sym/lib/$(CORE_NAME)
endif
	python3 -m zipfile -c $@ $(ADDON)

test-blender: $(BLENDER_ZIP) $(HOSTS)/wheel.made $(HOSTS)/tests/installed $(HOSTS)/bpy/installed ## test the add-on in Blender
	$(call run_pytest,plugins/tests/test_blender.py)

# ---- MeshLab ----

MESHLAB_PLUGIN := $(BUILD)/libfilter_e3sym.so
MESHLAB_SOURCE := $(HOSTS)/meshlab-source
MESHLAB_LIBDIR ?= /usr/lib/$(MACHINE)/meshlab
QT_MODULES := Qt5Widgets Qt5OpenGL Qt5Xml Qt5XmlPatterns
MESHLAB_FLAGS = -std=c++17 -O2 -fPIC -fvisibility=hidden -Wall -Wextra -DMESHLAB_SCALAR=float \
    -DNDEBUG -Iinclude -isystem $(MESHLAB_SOURCE)/src -isystem $(MESHLAB_SOURCE)/vcglib \
    $$(pkg-config --cflags $(QT_MODULES) eigen3 | sed 's/\(^\| \)-I/ -isystem /g')

$(MESHLAB_SOURCE)/fetched:
	plugins/meshlab/fetch_headers.sh $(@D)
	touch $@

# One unit, since MeshLab's headers take most of the time to compile.
$(HOSTS)/meshlab.o: $(wildcard plugins/meshlab/*.cpp plugins/meshlab/*.h include/*.h) $(MESHLAB_SOURCE)/fetched
	$$(pkg-config --variable=host_bins Qt5Core)/moc -I$(MESHLAB_SOURCE)/src --no-notes \
	    plugins/meshlab/filter_e3sym.h -o $(@:.o=.cpp)
	printf '#include "%s"\n' $(abspath $(filter %.cpp,$^)) >>$(@:.o=.cpp)
	$(CXX) $(MESHLAB_FLAGS) -c $(@:.o=.cpp) -o $@

meshlab: $(MESHLAB_PLUGIN) ## the MeshLab plugin, as build/libfilter_e3sym.so
$(MESHLAB_PLUGIN): $(HOSTS)/meshlab.o $(BUILD)/libe3sym.a
	$(CXX) $(LDFLAGS) -shared -s -Wl,--exclude-libs,ALL,--as-needed,-z,nodelete,-z,defs $^ \
	    -L$(MESHLAB_LIBDIR) -lmeshlab-common $$(pkg-config --libs $(QT_MODULES)) $(CORE_LIBS) -o $@

install-meshlab: $(MESHLAB_PLUGIN) ## put it among MeshLab's plugins
	install -D -m 644 -t "$(DESTDIR)$(MESHLAB_LIBDIR)/plugins" $<

test-meshlab: $(MESHLAB_PLUGIN) $(HOSTS)/wheel.made $(HOSTS)/tests/installed ## test it in meshlabserver
	$(call run_pytest,plugins/tests/test_meshlab.py)

# ---- All three ----

setup-wheel: setup ## install what `make wheel` and `make blender` need
	@$(call install_packages,python3 python3-venv)

setup-meshlab: setup ## install what `make meshlab` needs
	@$(call install_packages,meshlab dpkg-dev qtbase5-dev libqt5opengl5-dev libqt5xmlpatterns5-dev \
	    libglew-dev libeigen3-dev)

setup-hosts: ## install the hosts themselves, for `make test-hosts`
	$(MAKE) -j1 setup-wheel setup-meshlab
	@$(call install_packages,blender python3-numpy xvfb xauth libgl1-mesa-dri git \
	    libegl1 libopengl0 libsm6 libusb-1.0-0 libxkbcommon0)
	$(MAKE) $(foreach name,wheel-tools tests bpy,$(HOSTS)/$(name)/installed) $(MESHLAB_SOURCE)/fetched

test-hosts: test-python test-blender test-meshlab ## test in Python, Dask, Blender and MeshLab

bench-hosts: $(DOCS_PYTHON) $(BLENDER_ZIP) $(HOSTS)/bpy/installed ## time Python and Blender beside C
	$(DOCS_PYTHON) bench/hosts/through_python.py
	home=$$(mktemp -d) && trap 'rm -rf "$$home"' EXIT && \
	    export HOME="$$home" E3SYM_ADDON=$(abspath $(BLENDER_ZIP)) && \
	    PATH=/usr/bin:/bin blender --background --factory-startup --python-exit-code 1 \
	        --python bench/hosts/through_blender.py | grep -v '^Info' && \
	    $(HOSTS)/bpy/bin/python bench/hosts/through_blender.py | grep -v '^Info'

# `make bench` has these tables too, once the hosts are set up.
bench: $(if $(wildcard $(HOSTS)/bpy/installed),bench-hosts)
