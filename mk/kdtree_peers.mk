# The C++ kd-trees that ours is tested and timed against.
PACKAGES += g++ libnanoflann-dev libkdtree++-dev
KDTREE_PEER_PROGRAMS := $(BUILD)/tests/test_kdtree_peers $(BUILD)/bench/kdtree

$(BUILD)/obj/tests/peers/kdtrees.o: E3_CPPFLAGS += -DNDEBUG
$(KDTREE_PEER_PROGRAMS): $(BUILD)/obj/tests/peers/kdtrees.o
$(KDTREE_PEER_PROGRAMS): TEST_LIBS += -lstdc++
