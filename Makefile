# make            builds the program and the libraries in build/, and installs nothing
# make deps       installs the missing Debian or Ubuntu packages
# make demo       reconstructs a cone-beam phantom on two slabs, in build/demo
# make test       runs the quick tests; test-all adds the slow ones
# make lint       checks the formatting and runs the linters; format mends the first
# make docs       rewrites docs/commands.md
# make install    copies all into $(DESTDIR)$(PREFIX); uninstall removes it
# make dist       packs the sources in build/
# make wheel      builds the Python package with its libraries in build/dist; see docs/python.md

PREFIX ?= /usr/local
BUILD ?= build
CFLAGS ?= -O2 -g
WARNINGS = -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla
# Asked for when a recipe runs, by when `make deps` has installed them.
LIBRARIES = OpenCL libtiff-4 jansson fftw3f libpng inih zlib
# Optional, and used if pkg-config knows them. `make HDF5=none`, say, leaves one out.
HDF5 = hdf5
FITS = cfitsio
OLE = libolecf
MPI = mpi-c
BLOSC = blosc
with = $$(pkg-config --exists $(1) && echo $(2))
OPTIONAL = HDF5 FITS OLE MPI BLOSC
FOUND = $(LIBRARIES) $(foreach name,$(OPTIONAL),$(call with,$($(name)),$($(name))))
LIBRARY_FLAGS = $(foreach name,$(OPTIONAL),$(call with,$($(name)),-DHAVE_$(name))) \
                $$(pkg-config --cflags $(FOUND))
COMPILE_FLAGS = -std=c11 -D_GNU_SOURCE -pthread -fPIC -fvisibility=hidden -I. -I$(BUILD) $(WARNINGS) \
                $$(cat $(BUILD)/libraries)
LINK_FLAGS = -pthread -lfftw3f_threads $$(pkg-config --libs $(FOUND)) -lm

VERSION := $(shell sed -n 's/.*define SARTRE_VERSION "\(.*\)"/\1/p' include/sartre.h)
# Changes only if a program built against an earlier release would break.
SONAME = libsartre.so.0
SHARED = libsartre.so.$(VERSION)

FOLDERS = include data partition projectors exchange recon tests
files = $(sort $(shell find $(1) -name '*.$(2)'))

COMMAND_SOURCES := $(filter-out %/main.c recon/cli/manual/%,$(call files,recon/cli,c))
MANUAL_SOURCES := $(call files,recon/cli/manual,c)
LIBRARY_SOURCES := $(filter-out recon/cli/% tests/%,$(call files,$(FOLDERS),c))
SOURCES = $(LIBRARY_SOURCES) $(COMMAND_SOURCES) recon/cli/main.c $(MANUAL_SOURCES)
KERNELS := $(call files,$(FOLDERS),cl)
HEADERS := $(call files,$(FOLDERS),h)
EMBEDDED = $(patsubst %,$(BUILD)/%.inc,$(KERNELS) partition/memory/box.h projectors/records.h \
           projectors/planes/records.h exchange/pieces.h recon/operator/ramp_records.h)
objects = $(patsubst %.c,$(BUILD)/%.o,$(1))

.PHONY: all always deps demo docs install uninstall dist wheel lint format clean
.DELETE_ON_ERROR:

# The README's two commands use all cores, also without `deps`.
ifneq ($(filter deps demo test test-all,$(firstword $(MAKECMDGOALS))),)
ifeq ($(filter -j%,$(MAKEFLAGS)),)
MAKEFLAGS += -j$(shell nproc)
endif
endif

all: $(addprefix $(BUILD)/,sartre $(SHARED) libsartre.a sartre.1 sartre.bash)

define link
@echo "LINK $@"
@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LINK_FLAGS) $(1)
endef

include tests/tests.mk

$(BUILD)/sartre: $(call objects,recon/cli/main.c $(COMMAND_SOURCES) $(LIBRARY_SOURCES))
	$(link)

$(BUILD)/$(SHARED): $(call objects,$(LIBRARY_SOURCES))
	$(call link,-shared -Xlinker -soname=$(SONAME))

# As one object, so that the names which its parts share can be made local.
$(BUILD)/libsartre.a: $(call objects,$(LIBRARY_SOURCES))
	@echo "AR $@"
	@$(LD) -r -o $(BUILD)/libsartre.o $^
	@objcopy --wildcard --keep-global-symbol='sartre_*' $(BUILD)/libsartre.o
	@$(AR) rcs $@ $(BUILD)/libsartre.o

$(BUILD)/manual: $(call objects,$(MANUAL_SOURCES) $(COMMAND_SOURCES) $(LIBRARY_SOURCES))
	$(link)

$(addprefix $(BUILD)/,sartre.1 sartre.bash commands.md keywords.py): $(BUILD)/manual
	@$< $(@F) >$@

docs: $(BUILD)/commands.md
	cp $< docs/

# Their flags. Rewritten only when they change, so that installing HDF5 rebuilds what lacked it.
$(BUILD)/libraries: always | $(filter deps,$(MAKECMDGOALS))
	@mkdir -p $(@D)
	@flags=$$(echo $(LIBRARY_FLAGS)); echo "$$flags" | cmp -s - $@ || echo "$$flags" >$@

$(BUILD)/%.o: %.c $(BUILD)/libraries Makefile | $(EMBEDDED)
	@mkdir -p $(@D)
	@echo "CC $<"
	@$(CC) $(COMPILE_FLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

# A kernel's text as a list of bytes, for a C array.
$(EMBEDDED): $(BUILD)/%.inc: %
	@mkdir -p $(@D)
	@od -An -v -td1 $< | sed 's/[0-9][0-9]*/&,/g' >$@

-include $(patsubst %.c,$(BUILD)/%.d,$(SOURCES))

PACKAGES = gcc libc6-dev pkg-config ocl-icd-opencl-dev libtiff-dev libjansson-dev libfftw3-dev \
           libpng-dev libinih-dev zlib1g-dev libhdf5-dev libcfitsio-dev libolecf-dev libbfio-dev \
           libblosc-dev libopenmpi-dev openmpi-bin check clinfo $(EXTRA_PACKAGES)
APT = $(if $(filter 0,$(shell id -u)),,sudo) env DEBIAN_FRONTEND=noninteractive apt-get -qq
install_packages = $(APT) update && $(APT) install -y --no-install-recommends

deps:
	@missing=$$(for package in $(PACKAGES); do \
	    dpkg-query -W -f '$${Status}' $$package 2>/dev/null | grep -q 'ok installed' || \
	    echo $$package; done); \
	if [ -n "$$missing" ]; then echo Installing $$missing; $(install_packages) $$missing; fi
	@clinfo -l | grep -q Device || \
	    { echo "No OpenCL device: installing PoCL"; $(install_packages) pocl-opencl-icd; }

DEMO_SCAN = --beam cone --sod 200 --sdd 400 --pixel 2 --views 90 --force

demo: $(BUILD)/sartre
	@mkdir -p $(BUILD)/demo
	$< phantom --size 64 $(DEMO_SCAN) -o $(BUILD)/demo/truth.tif --projections $(BUILD)/demo/views.tif
	device=$$($< devices | awk '$$2 == "yes" { print $$1; exit }') && \
	$< reconstruct $(BUILD)/demo/views.tif $(DEMO_SCAN) --devices $$device,$$device \
	    -o $(BUILD)/demo/volume.tif

ROOT = $(DESTDIR)$(PREFIX)
MANUAL = share/doc/sartre
DOCS = README.md CHANGELOG.md $(wildcard docs/*)
# So that a program finds the library where the loader would not look.
RPATH = $(if $(filter /usr,$(PREFIX)),,-Wl,-rpath,\$${libdir})
place = install -D -m $(1) $(2) "$(ROOT)/$(3)"

install: all
	@case "$(PREFIX)/" in /*) ;; *) echo "PREFIX must start with /, not: $(PREFIX)"; exit 1; esac
	$(call place,755,$(BUILD)/sartre,bin/sartre)
	$(call place,644,include/sartre.h,include/sartre.h)
	$(call place,644,$(BUILD)/libsartre.a,lib/libsartre.a)
	$(call place,755,$(BUILD)/$(SHARED),lib/$(SHARED))
	ln -sf $(SHARED) "$(ROOT)/lib/$(SONAME)"
	ln -sf $(SONAME) "$(ROOT)/lib/libsartre.so"
	@{ printf 'prefix=%s\n' "$(PREFIX)" | sed 's/[ &]/\\&/g'; \
	    sed "s|@VERSION@|$(VERSION)|; s|@RPATH@|$(RPATH)|; s|@LINK_FLAGS@|$(LINK_FLAGS)|" \
	    recon/api/sartre.pc.in; } >$(BUILD)/sartre.pc.new
	$(call place,644,$(BUILD)/sartre.pc.new,lib/pkgconfig/sartre.pc)
	@rm $(BUILD)/sartre.pc.new
	$(call place,644,$(BUILD)/sartre.1,share/man/man1/sartre.1)
	$(call place,644,$(BUILD)/sartre.bash,share/bash-completion/completions/sartre)
	@for page in $(DOCS); do $(call place,644,$$page,$(MANUAL)/$$page) || exit; done

uninstall:
	for file in bin/sartre include/sartre.h share/man/man1/sartre.1 \
	    $(addprefix lib/,libsartre.a libsartre.so $(SONAME) $(SHARED) pkgconfig/sartre.pc) \
	    share/bash-completion/completions/sartre; do rm -f "$(ROOT)/$$file" || exit; done
	rm -rf "$(ROOT)/$(MANUAL)"

dist:
	@mkdir -p $(BUILD)
	tar -czf $(BUILD)/sartre-$(VERSION).tar.gz --transform 's|^|sartre-$(VERSION)/|' \
	    --sort=name --owner=0 --group=0 --numeric-owner .ci .clang-format .clang-tidy .gitignore \
	    --exclude=__pycache__ Makefile README.md CHANGELOG.md docs $(FOLDERS) pyproject.toml python

# The machine's own OpenCL loader must be used, since only that one knows all of its drivers.
wheel:
	rm -rf $(BUILD)/dist
	pip wheel -q --no-deps -w $(BUILD)/dist/unbundled .
	auditwheel repair --exclude libOpenCL.so.1 -w $(BUILD)/dist $(BUILD)/dist/unbundled/*.whl

lint: $(patsubst %.c,$(BUILD)/%.tidy,$(SOURCES))
	@clang-format --dry-run --Werror $(SOURCES) $(HEADERS) $(KERNELS)
	@shellcheck .ci/run $(call files,tests,sh)

$(BUILD)/%.tidy: %.c $(HEADERS) .clang-tidy $(BUILD)/libraries | $(EMBEDDED)
	@mkdir -p $(@D)
	@echo "clang-tidy $<"
	@clang-tidy --quiet $< -- $(COMPILE_FLAGS) >$@.log 2>&1 || { cat $@.log; exit 1; }
	@mv $@.log $@

format:
	@clang-format -i $(SOURCES) $(HEADERS) $(KERNELS)

clean:
	rm -rf $(BUILD)
