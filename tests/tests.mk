# What the tests need beyond plain sources. docs/testing.md explains both parts.

# Faults. The linker routes a call through each wrapper that tests/faults/ defines. The commands are
# linked in too, so that their calls can fail as well.
FAULT_SOURCES = $(wildcard tests/faults/*.c)
COMMAND_SOURCES = $(filter-out %/main.c,$(PROGRAM_SOURCES))
TEST_SOURCES += $(FAULT_SOURCES)
WRAP_FLAGS = $$(nm $(call objects,$(FAULT_SOURCES)) | sed -n 's/.* T __wrap_/-Wl,--wrap=/p')

$(BUILD)/run-tests: $(call objects,$(COMMAND_SOURCES))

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
                 $(call objects,tests/fuzz/harness.c $(COMMAND_SOURCES) $(LIBRARY_SOURCES))
	@echo "LINK $@"
	@$(CC) $(CFLAGS) -fsanitize=fuzzer $(LDFLAGS) -o $@ $^ $(LINK_FLAGS)

# A fresh folder, which keeps the log and any input that failed. A size that the host cannot
# allocate is the product's to report, so it is no finding.
$(BUILD)/%.fuzzed: $(BUILD)/fuzz-% always
	@rm -rf $@ && mkdir -p $@/corpus
	@cd $@ && UBSAN_OPTIONS=print_stacktrace=1 \
	    ASAN_OPTIONS=allocator_may_return_null=1:max_allocation_size_mb=256 \
	    ../fuzz-$* corpus -seed=$(FUZZ_SEED) -max_total_time=$(FUZZ_SECONDS) -timeout=20 \
	    -max_len=4096 >log 2>&1 || { grep -v '^#[0-9]' log | tail -n 60; echo "The input is in $@"; exit 1; }
	@echo "$*: $$(tail -n 1 $@/log)"
