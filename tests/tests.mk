# Builds and runs the tests. docs/testing.md explains each part.

TEST_SOURCES := $(filter-out tests/fuzz/% tests/ptx/%,$(call files,tests,c))
SOURCES += $(TEST_SOURCES)

.PHONY: test test-all stage

# SKIP names suites to leave out.
test test-all: $(BUILD)/run-tests stage
	$< $(@:test%=--list%) | grep -vx $(addprefix -e ,- $(SKIP)) | \
	    xargs -P $$(nproc) -I {} env CK_RUN_SUITE={} $<

# The linker routes a call through each wrapper that tests/faults/ defines. The commands are linked
# in too, so that their calls can fail as well.
WRAP_FLAGS = $$(nm $(BUILD)/tests/faults/*.o | sed -n 's/.* T __wrap_/-Wl,--wrap=/p')

$(BUILD)/run-tests: $(call objects,$(TEST_SOURCES) $(COMMAND_SOURCES) $(LIBRARY_SOURCES))
	@ln -sfn "$(CURDIR)/tests/fixtures" $(BUILD)/fixtures
	$(call link,$$(pkg-config --libs check) $(WRAP_FLAGS))

# An installation beside the runner, in which the manual's examples are tried. Its `cc` has this
# build's flags, without which a library with sanitizers would not link.
STAGE = $(abspath $(BUILD))/stage

stage: all $(BUILD)/commands.md
	@rm -rf "$(STAGE)"
	@$(MAKE) -s install DESTDIR= PREFIX="$(STAGE)"
	@printf '#!/bin/sh\nPATH="%s" exec %s "$$@"\n' "$$PATH" "$(CC) $(CFLAGS)" >"$(STAGE)/bin/cc"
	@chmod +x "$(STAGE)/bin/cc"

# `make ptx` compiles every variant for several of NVIDIA's GPUs, into $(BUILD)/ptx. PTXAS names an
# assembler that knows them all.
SOURCES += tests/ptx/programs.c
PROGRAMS_FLAGS = -Wl,--wrap=kernels_build,--wrap=device_allocate

.PHONY: ptx

$(BUILD)/write-programs: $(call objects,tests/ptx/programs.c $(LIBRARY_SOURCES))
	$(call link,$(PROGRAMS_FLAGS))

ptx: $(BUILD)/write-programs
	@rm -rf $(BUILD)/ptx && mkdir $(BUILD)/ptx
	@cd $(BUILD)/ptx && ../write-programs
	@ls $(BUILD)/ptx/*.cl | xargs -P $$(nproc) -n 1 tests/ptx/check.sh
	@echo "$$(ls $(BUILD)/ptx/*.cubin | wc -l) programs assemble"

# Fuzzing. `make fuzz` runs each target for FUZZ_SECONDS, and `make fuzz FUZZERS=tiff` runs one.
FUZZ_SOURCES = $(wildcard tests/fuzz/*.c)
FUZZERS = $(filter-out harness,$(basename $(notdir $(FUZZ_SOURCES))))
FUZZ_SECONDS = 8
FUZZ_SEED = 1
FUZZ_CFLAGS = -O1 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all
SOURCES += $(FUZZ_SOURCES)

.PHONY: fuzz
.PRECIOUS: $(BUILD)/fuzz-% $(BUILD)/%.o

fuzz: | $(filter deps,$(MAKECMDGOALS))
	@$(MAKE) --no-print-directory BUILD=$(BUILD)/fuzz CC=clang CFLAGS="$(FUZZ_CFLAGS)" \
	    $(FUZZERS:%=$(BUILD)/fuzz/%.fuzzed)

$(BUILD)/fuzz-%: $(BUILD)/tests/fuzz/%.o \
                 $(call objects,tests/fuzz/harness.c tests/compound_files.c $(COMMAND_SOURCES) $(LIBRARY_SOURCES))
	$(call link,-fsanitize=fuzzer)

# A fresh folder, which keeps the log and any input that failed. A size that the host cannot
# allocate is the product's to report, so it is no finding.
$(BUILD)/%.fuzzed: $(BUILD)/fuzz-% always
	@rm -rf $@ && mkdir -p $@/corpus
	@cd $@ && UBSAN_OPTIONS=print_stacktrace=1 \
	    ASAN_OPTIONS=allocator_may_return_null=1:max_allocation_size_mb=256 \
	    ../fuzz-$* corpus -seed=$(FUZZ_SEED) -max_total_time=$(FUZZ_SECONDS) -timeout=20 \
	    -max_len=4096 >log 2>&1 || { grep -v '^#[0-9]' log | tail -n 60; echo "The input is in $@"; exit 1; }
	@echo "$*: $$(tail -n 1 $@/log)"
