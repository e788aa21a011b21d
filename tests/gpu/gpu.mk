# make gpu-check	checks gpurec on a real GPU, and writes build/gpu-check.txt
# make nvml-check	holds our NVML declarations against nvml.h, in NVML_INCLUDE or from conda-forge

STANDINS := $(BUILD)/tests/nvml/new/libnvidia-ml.so.1 $(BUILD)/tests/nvml/old/libnvidia-ml.so.1
NVML_PEER := build/peers/nvml
NVML_INCLUDE ?= $(NVML_PEER)/targets/$(subst aarch64,sbsa,$(shell uname -m))-linux/include

.PHONY: gpu-check nvml-check

test-programs: $(STANDINS) $(BUILD)/tests/programs/wave-player

$(STANDINS): $(addprefix tests/gpu/,nvml_standin.c nvml_standin_power.c nvml_standin.h wave.c wave.h) \
		record/source/gpu/nvml_abi.h
	@mkdir -p $(@D)
	$(COMPILE) $(if $(filter %/old,$(@D)),-DOLD_DRIVER) -shared -fPIC $(filter %.c,$^) -lm -o $@

$(BUILD)/tests/programs/wave-player: $(call objects_of,tests/gpu/wave_player.c tests/gpu/wave.c) \
		$(BUILD)/lib/libgpurec.a
	@mkdir -p $(@D)
	$(LINK) $^ -lm -pthread -o $@

gpu-check:
	@$(PACKAGES) install $(TOOL_NEEDS) test
	+@$(SUBMAKE) all
	@PATH='$(abspath $(BUILD))/bin':$$PATH python3 -B record/gpu-check/check.py --report $(BUILD)/gpu-check.txt \
		$(if $(NVCC),--nvcc '$(NVCC)') $(if $(LOAD),--load '$(LOAD)')

$(NVML_PEER)/%/nvml.h:
	micromamba create -qy -p $(abspath $(NVML_PEER)) -c conda-forge --no-deps cuda-nvml-dev

nvml-check: $(NVML_INCLUDE)/nvml.h
	@$(COMPILE) -isystem $(NVML_INCLUDE) -Wno-deprecated-declarations -fsyntax-only tests/gpu/nvml_layout.c
	@echo "Our sizes, offsets, constants and function names agree with $<"
