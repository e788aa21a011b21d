# make fuzz: each parser under libFuzzer, ASan and UBSan, for FUZZ_SECONDS. ONLY=WORD picks targets.
# tests/fuzz/run says where the findings go.

FUZZ_SECONDS ?= 120
# The fuzzer calls these tools' main() as NAME_main().
FUZZED_TOOLS := gpuimport gpudump gpureplay gpuresample gpusummary gpucompare gpuplot gpusymdiff
FUZZED_MAINS := $(call objects_of,$(filter $(FUZZED_TOOLS:%=\%/%.c),$(MAINS)))
OBJCOPY ?= objcopy

.PHONY: fuzz fuzzer

fuzz:
	@$(PACKAGES) install $(TOOL_NEEDS) fuzz
	+@$(SUBMAKE) fuzzer BUILD=build/fuzz CC=clang CFLAGS='-O1 -gline-tables-only' \
		SANITIZE=address,undefined,float-cast-overflow,fuzzer-no-link
	@tests/fuzz/run build/fuzz $(FUZZ_SECONDS) $(ONLY)

fuzzer: $(BUILD)/fuzzer

$(BUILD)/obj/%.callable.o: $(BUILD)/obj/%.o
	$(OBJCOPY) --redefine-sym main=$(notdir $*)_main $< $@

$(BUILD)/fuzzer: $(call objects_of,$(wildcard tests/fuzz/*.c)) $(FUZZED_MAINS:.o=.callable.o) \
		$(call objects_of,$(SCANNER)) $(BUILD)/obj/modules.a $(BUILD)/obj/common.a
	$(LINK) -fsanitize=fuzzer -Wl,--wrap=sibling_start $^ $(TOOL_LIBS) $(BASE_LIBS) $(LDLIBS) -o $@
