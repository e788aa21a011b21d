# Tests, lint, benchmarks and the demo. Each of tests/unit/*.c is a cmocka program, and each of
# tests/programs/*.c a workload or rig for the scripts; both may use any module.

UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/*.c))
TEST_PROGRAMS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/programs/*.c))
SUBMAKE := $(MAKE) --no-print-directory --silent $(JOBS)
TEST_ENV := GPUREC_BUILD='$(abspath $(BUILD))' SANITIZE='$(SANITIZE)'
C_FILES = $(shell find common $(wildcard $(FOLDERS)) tests -name '*.[ch]' -o -name '*.cc' -o -name '*.cu')

$(UNIT_TESTS) $(TEST_PROGRAMS): $(BUILD)/%: $(BUILD)/obj/%.o $(call objects_of,$(SCANNER)) \
		$(BUILD)/obj/modules.a $(BUILD)/obj/common.a
	@mkdir -p $(@D)
	$(LINK) $^ -lcmocka $(TOOL_LIBS) $(BASE_LIBS) $(LDLIBS) -o $@

test-programs: all man $(UNIT_TESTS) $(TEST_PROGRAMS)

test:
	@$(PACKAGES) install $(TOOL_NEEDS) man test
	+@$(SUBMAKE) test-programs
	@$(TEST_ENV) tests/scripts/run-tests $(ONLY)

.PHONY: test-threads
test-threads:
	+@$(MAKE) --no-print-directory test SANITIZE=thread \
		ONLY='gpurec.bats gpurec_rotate gpurec_trouble gpubench.bats labels cuda.bats nvtx.bats sampling.bats unit/sampling gpu_nvml gpu_sysfs gpu_engines unit/session unit/gpu'

demo:
	@$(PACKAGES) install $(TOOL_NEEDS)
	+@$(SUBMAKE) all
	@$(TEST_ENV) tests/scripts/demo

bench:
	@$(PACKAGES) install $(TOOL_NEEDS) man test bench
	+@$(SUBMAKE) test-programs
	@$(TEST_ENV) python3 tests/bench/run.py $(ONLY)

# ONLY=PATH limits the slow checks to the files under PATH.
lint:
	@$(PACKAGES) install $(TOOL_NEEDS) test lint
	@CC='$(CC)' LANGUAGE_FLAGS='$(LANGUAGE) -Irecord/lib $(CPPFLAGS)' WARNING_FLAGS='$(WARNINGS)' tests/scripts/lint $(ONLY)

format:
	clang-format -i $(C_FILES)

include $(wildcard tests/*/*.mk)
