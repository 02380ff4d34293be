# Pictures and volumes.
PACKAGES += libjpeg-dev libpng-dev
RASTER_PACKAGES := libjpeg libpng
E3_CPPFLAGS += $(patsubst -I%,-isystem %,$(shell pkg-config --silence-errors --cflags $(RASTER_PACKAGES)))
IO_LIBS += $(shell pkg-config --silence-errors --libs $(RASTER_PACKAGES))
