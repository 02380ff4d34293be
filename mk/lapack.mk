# The reference LAPACK, linked statically: it starts no threads, and a host's copy cannot take over
# its symbols. Debian keeps it apart from whichever LAPACK the system has chosen.
PACKAGES += liblapack-dev libblas-dev

reference_archive = $(or $(wildcard /usr/lib/$(shell $(CC) -print-multiarch)/$1/lib$1.a),-l$1)
ifndef LAPACK_LIBS
LAPACK_LIBS := $(call reference_archive,lapack) $(call reference_archive,blas)
endif
