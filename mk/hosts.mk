# The Python wheel, the Blender add-on and the MeshLab plugin, and their tests in the real hosts.
.PHONY: wheel wheel-files blender meshlab install-meshlab setup-wheel setup-meshlab setup-hosts \
    test-python test-blender test-meshlab test-hosts bench-hosts
HOSTS := $(BUILD)/hosts
PACKAGE_SOURCES := $(wildcard python/e3sym/*.py) python/e3sym/py.typed

# Each python/requirements/NAME.txt has an environment of its own.
$(HOSTS)/%/installed: python/requirements/%.txt
	python3 -m venv --clear $(@D)
	$(@D)/bin/pip install --quiet --disable-pip-version-check --no-compile -r $<
	touch $@

# ---- Python ----

NATIVE := $(HOSTS)/native
NATIVE_CORE := $(NATIVE)/lib/libe3sym.so.$(ABI_VERSION)
NATIVE_IO := $(NATIVE)/lib/libe3sym-io.so.$(ABI_VERSION)
NATIVE_FILES := $(NATIVE_CORE) $(NATIVE_IO) $(NATIVE)/e3sym

# These link assimp, which is otherwise loaded by name, so that auditwheel sees and bundles it.
# It takes expat for granted, which slim systems lack, so that is linked in whole.
BUNDLING_IO := $(filter-out %/scene/assimp.o,$(IO_OBJECTS)) $(HOSTS)/assimp.o
BUNDLING_LIBS = $(IO_LIBS:-lexpat=-l:libexpat.a) -lassimp $(CORE_LIBS)
$(HOSTS)/assimp.o: lib/io/scene/assimp.c $(BUILD)/obj/lib/io/scene/assimp.o
	@mkdir -p $(@D)
	$(COMPILE) -DE3_BUNDLE_ASSIMP -c $< -o $@
$(HOSTS)/libe3sym-io.so.$(VERSION): $(BUNDLING_IO) $(CORE_SHARED) $(BUILD)/libe3sym.a
	$(call link_shared,e3sym-io,$^ $(FIND_BESIDE) $(BUNDLING_LIBS))

$(NATIVE_CORE): $(CORE_SHARED)
	install -D -s $< $@
$(NATIVE_IO): $(HOSTS)/libe3sym-io.so.$(VERSION)
	install -D -s $< $@
$(NATIVE)/e3sym: $(COMMAND_OBJECTS) $(BUNDLING_IO) $(BUILD)/libe3sym.a
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -s $^ $(COMMAND_LIBS) $(BUNDLING_LIBS) -o $@

# What python/build_hook.py asks for.
wheel-files: $(NATIVE_FILES)

# The wheel's own name depends on this machine's C library.
WHEEL := $(BUILD)/wheel/e3sym-$(VERSION)-*.whl
wheel: $(HOSTS)/wheel.made ## a wheel that holds every library it needs, in build/wheel/
$(HOSTS)/wheel.made: $(NATIVE_FILES) $(PACKAGE_SOURCES) pyproject.toml python/build_hook.py \
        $(HOSTS)/wheel-tools/installed
	rm -rf $(HOSTS)/unrepaired $(BUILD)/wheel
	E3SYM_BUILD=$(BUILD) MAKEFLAGS= $(HOSTS)/wheel-tools/bin/hatchling build -t wheel -d $(HOSTS)/unrepaired
	PATH="$(abspath $(HOSTS))/wheel-tools/bin:$$PATH" auditwheel repair -z 1 -w $(BUILD)/wheel \
	    $(HOSTS)/unrepaired/*.whl
	touch $@

DOCS_PYTHON := $(HOSTS)/with-wheel/bin/python
$(DOCS_PYTHON): $(HOSTS)/wheel.made $(HOSTS)/tests/installed
	python/install_in.sh $(HOSTS)/tests $(HOSTS)/with-wheel $(WHEEL)

# $(call run_pytest,TESTS) runs them in a temporary folder, on a wheel that it installs there.
run_pytest = folder=$$(mktemp -d) && trap 'rm -rf "$$folder"' EXIT && \
    python/install_in.sh $(HOSTS)/tests "$$folder/env" $(WHEEL) && cd "$$folder" && \
    E3SYM_BUILD=$(abspath $(BUILD)) MAKEFLAGS= env/bin/python -m pytest -q -p no:cacheprovider \
    -o faulthandler_timeout=600 -o faulthandler_exit_on_timeout=true $(abspath $1)

test-python: $(HOSTS)/wheel.made $(HOSTS)/tests/installed ## test the wheel, with Dask too
	$(call run_pytest,python/tests)

# ---- Blender ----

BLENDER_ZIP := $(BUILD)/e3sym_blender-$(VERSION).zip
ADDON_SOURCES := $(wildcard plugins/blender/e3sym_blender/*.*)
ADDON := $(HOSTS)/addon/e3sym_blender
OPENMP_NOTICES := $(wildcard /usr/share/doc/libgomp1/copyright /usr/share/common-licenses/GPL-3)

blender: $(BLENDER_ZIP) ## the Blender add-on, as build/e3sym_blender-VERSION.zip
# Blender's own builds bring no OpenMP runtime, so the zip has one, with its licence.
$(BLENDER_ZIP): $(ADDON_SOURCES) $(PACKAGE_SOURCES) $(NATIVE_CORE) $(HOSTS)/wheel-tools/installed
	rm -rf $(ADDON)
	install -D -m 644 -t $(ADDON) $(ADDON_SOURCES) LICENSE
	install -D -m 644 -t $(ADDON)/e3sym $(PACKAGE_SOURCES)
	install -D -t $(ADDON)/e3sym/lib $(NATIVE_CORE) \
	    $$(ldd $(NATIVE_CORE) | awk '/libg?omp/ { print $$3 }')
	for notice in $(OPENMP_NOTICES); do cp -L $$notice $(ADDON)/e3sym/lib/libgomp.$${notice##*/}; done
	$(HOSTS)/wheel-tools/bin/patchelf --set-rpath '$$ORIGIN' $(ADDON)/e3sym/lib/$(notdir $(NATIVE_CORE))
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
