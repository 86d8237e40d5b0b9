# make          builds build/sartre, and installs nothing
# make deps     installs the missing Debian or Ubuntu packages
# make demo     reconstructs a cone-beam phantom on two slabs, in build/demo
# make test     runs the tests; test-all adds the slow ones
# make lint     checks the formatting and runs clang-tidy

BUILD ?= build
CFLAGS ?= -O2 -g
WARNINGS = -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla
# Asked for when a recipe runs, by when `make deps` has installed them.
LIBRARIES = OpenCL libtiff-4 jansson fftw3f libpng inih zlib
# Optional, and used if pkg-config knows them. `make HDF5=none MPI=none` leaves them out.
HDF5 = hdf5
MPI = mpi-c
with = $$(pkg-config --exists $(1) && echo $(2))
FOUND = $(LIBRARIES) $(call with,$(HDF5),$(HDF5)) $(call with,$(MPI),$(MPI))
COMPILE_FLAGS = -std=c11 -D_GNU_SOURCE -pthread -I. -I$(BUILD) $(WARNINGS) \
                $(call with,$(HDF5),-DHAVE_HDF5) $(call with,$(MPI),-DHAVE_MPI) \
                $$(pkg-config --cflags $(FOUND))
LINK_FLAGS = -pthread -lfftw3f_threads $$(pkg-config --libs $(FOUND)) -lm

LIBRARY_SOURCES = $(wildcard data/*.c data/*/*.c partition/*.c projectors/*.c exchange/*.c recon/*.c)
PROGRAM_SOURCES = $(wildcard recon/cli/*.c)
TEST_SOURCES = $(wildcard tests/*.c tests/data/*.c tests/partition/*.c tests/projectors/*.c \
                          tests/exchange/*.c tests/recon/*.c tests/cli/*.c)
SOURCES = $(LIBRARY_SOURCES) $(PROGRAM_SOURCES) $(TEST_SOURCES)
KERNELS = $(wildcard */*.cl)
HEADERS = $(wildcard */*.h */*/*.h)
EMBEDDED = $(patsubst %,$(BUILD)/%.inc,$(KERNELS) projectors/records.h exchange/pieces.h)
objects = $(patsubst %.c,$(BUILD)/%.o,$(1))

.PHONY: all always deps demo test test-all lint format clean
.DELETE_ON_ERROR:

all: $(BUILD)/sartre

include tests/tests.mk

$(BUILD)/sartre: $(call objects,$(PROGRAM_SOURCES) $(LIBRARY_SOURCES))
	@echo "LINK $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LINK_FLAGS)

$(BUILD)/run-tests: $(call objects,$(TEST_SOURCES) $(LIBRARY_SOURCES))
	@echo "LINK $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LINK_FLAGS) $$(pkg-config --libs check) $(WRAP_FLAGS)

# Rewritten only when the libraries change, so that installing HDF5 rebuilds what lacked it.
$(BUILD)/libraries: always | $(filter deps,$(MAKECMDGOALS))
	@mkdir -p $(@D)
	@echo $(FOUND) | cmp -s - $@ || echo $(FOUND) >$@

$(BUILD)/%.o: %.c $(BUILD)/libraries | $(EMBEDDED)
	@mkdir -p $(@D)
	@echo "CC $<"
	@$(CC) $(COMPILE_FLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

# A kernel's text as a list of bytes, for a C array.
$(EMBEDDED): $(BUILD)/%.inc: %
	@mkdir -p $(@D)
	@od -An -v -td1 $< | sed 's/[0-9][0-9]*/&,/g' >$@

-include $(patsubst %.c,$(BUILD)/%.d,$(SOURCES))

PACKAGES = gcc libc6-dev pkg-config ocl-icd-opencl-dev libtiff-dev libjansson-dev libfftw3-dev \
           libpng-dev libinih-dev zlib1g-dev libhdf5-dev libopenmpi-dev openmpi-bin check clinfo $(EXTRA_PACKAGES)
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

test test-all: $(BUILD)/sartre $(BUILD)/run-tests
	$(BUILD)/run-tests $(@:test%=--list%) | xargs -P $$(nproc) -I {} env CK_RUN_SUITE={} $(BUILD)/run-tests

lint: $(patsubst %.c,$(BUILD)/%.tidy,$(SOURCES))
	@clang-format --dry-run --Werror $(SOURCES) $(HEADERS) $(KERNELS)

$(BUILD)/%.tidy: %.c $(HEADERS) .clang-tidy | $(EMBEDDED)
	@mkdir -p $(@D)
	@echo "clang-tidy $<"
	@clang-tidy --quiet $< -- $(COMPILE_FLAGS) >$@.log 2>&1 || { cat $@.log; exit 1; }
	@mv $@.log $@

format:
	@clang-format -i $(SOURCES) $(HEADERS) $(KERNELS)

clean:
	rm -rf $(BUILD)
