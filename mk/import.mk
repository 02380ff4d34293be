# e3sym-import, the program that holds the large outside readers. It gets those whose headers are
# here; WITH_ASSIMP=, WITH_DRACO= or WITH_STEP= leaves one out. It never takes CFLAGS, since a
# sanitizer cannot run under its limit on memory.
.PHONY: import-helper install-import uninstall-import
PACKAGES += libassimp-dev libdraco-dev libocct-data-exchange-dev libocct-foundation-dev \
    libocct-modeling-algorithms-dev libocct-modeling-data-dev

OCCT_HEADERS ?= $(firstword $(wildcard $(addsuffix /include/opencascade,/usr/local /opt/homebrew /usr)))
WITH_ASSIMP ?= $(shell pkg-config --exists assimp && echo 1)
WITH_DRACO ?= $(shell pkg-config --exists draco && echo 1)
WITH_STEP ?= $(if $(wildcard $(OCCT_HEADERS)/STEPControl_Reader.hxx),1)
IMPORT_READERS := $(if $(WITH_ASSIMP),assimp) $(if $(WITH_DRACO),draco) $(if $(WITH_STEP),step)
IMPORT_PACKAGES := $(filter-out step,$(IMPORT_READERS))

# OpenCASCADE 7.8 merged its STEP libraries into one.
OCCT_LIBS ?= -lTKMesh -lTKTopAlgo -lTKBRep -lTKG3d -lTKMath -lTKernel -lTKXSBase \
    $(if $(wildcard $(OCCT_HEADERS)/DESTEP_Provider.hxx $(OCCT_HEADERS)/StepData_Factors.hxx),-lTKDESTEP,-lTKSTEP)
IMPORT_CPPFLAGS := $(if $(WITH_ASSIMP),-DWITH_ASSIMP) $(if $(WITH_DRACO),-DWITH_DRACO) \
    $(if $(WITH_STEP),-DWITH_STEP -isystem $(OCCT_HEADERS)) \
    $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(IMPORT_PACKAGES) 2>/dev/null))
IMPORT_LIBS := $(shell pkg-config --libs $(IMPORT_PACKAGES) 2>/dev/null) \
    $(if $(WITH_STEP),$(OCCT_LIBS)) -lm
IMPORT_COMPILE = $(E3_CPPFLAGS) $(IMPORT_CPPFLAGS) $(CPPFLAGS) $(WARNINGS) -c $< -o $@

IMPORT_PROGRAM := $(BUILD)/e3sym-import
IMPORT_SYSTEM := $(basename $(notdir $(wildcard lib/base/os/*.c)))
IMPORT_OBJECTS := $(patsubst %,$(BUILD)/import/%.o,main $(IMPORT_READERS) $(IMPORT_SYSTEM))

$(BUILD)/import/%.o: import/%.c import/readers.h lib/io/verdict.h
	@mkdir -p $(@D)
	$(CC) -std=c11 -O2 $(IMPORT_COMPILE)
$(BUILD)/import/%.o: lib/base/os/%.c lib/base/os.h
	@mkdir -p $(@D)
	$(CC) -std=c11 -O2 $(IMPORT_COMPILE)

# All their work is done in the libraries, so optimizing would only slow the build.
$(BUILD)/import/%.o: import/%.cpp import/readers.h lib/io/verdict.h
	@mkdir -p $(@D)
	$(CXX) -std=c++17 $(IMPORT_COMPILE)

$(IMPORT_PROGRAM): $(IMPORT_OBJECTS)
	$(CXX) $(LDFLAGS) $^ $(IMPORT_LIBS) -o $@

all import-helper: $(IMPORT_PROGRAM)
$(BUILD)/tidy/import/%: E3_CPPFLAGS += $(IMPORT_CPPFLAGS)

# The program with stand-ins for its readers, in a folder whose name is outside ASCII.
STAND_IN := $(BUILD)/tests/试验/e3sym-import$(PROGRAM_SUFFIX)
$(STAND_IN): import/main.c tests/children/stand_in.c $(IMPORT_SYSTEM:%=$(BUILD)/import/%.o)
	@mkdir -p $(@D)
	$(CC) -std=c11 $(E3_CPPFLAGS) $(WARNINGS) -DWITH_ASSIMP $^ -o $@
test-io_scenes: $(STAND_IN)

install: install-import
install-import: $(IMPORT_PROGRAM)
	mkdir -p "$(DESTDIR)$(BINDIR)"
	install -m 755 $< "$(DESTDIR)$(BINDIR)"

uninstall: uninstall-import
uninstall-import:
	rm -f "$(DESTDIR)$(BINDIR)/e3sym-import"

# Builds of the tests that these goals start use this one, and make none of their own.
IMPORT_USERS := sanitize-address $(patsubst %,test-%,$(filter io_%,$(TEST_NAMES)))
ifndef E3SYM_IMPORT
$(IMPORT_USERS): export E3SYM_IMPORT := $(abspath $(IMPORT_PROGRAM))
$(IMPORT_USERS): | $(IMPORT_PROGRAM)
endif
