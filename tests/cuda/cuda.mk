# The stand-ins for CUDA's driver and CUPTI, and the program that uses them.

CUDA_STANDINS := $(addprefix $(BUILD)/tests/cuda/,libcupti.so.12 libcupti.so.13 libcuda.so.1)
CUDA_APP_OBJECTS := $(call objects_of,$(addprefix tests/cuda/,cuda_app.c capture.c replay.c nvtx_client.c))

test-programs: $(CUDA_STANDINS) $(BUILD)/tests/programs/cuda_app

$(filter %/libcupti.so.12 %/libcupti.so.13,$(CUDA_STANDINS)): tests/cuda/cupti_standin.c
$(BUILD)/tests/cuda/libcuda.so.1: tests/cuda/driver_standin.c
$(CUDA_STANDINS): tests/cuda/cupti_standin.h record/inject/cupti_abi.h
	@mkdir -p $(@D)
	$(COMPILE) -Wno-unused-parameter $(if $(filter %.12,$@),-DOLD_CUPTI) -shared -fPIC \
		-Wl,-soname,$(@F),-Bsymbolic $(filter %.c,$^) -o $@

$(CUDA_APP_OBJECTS): EXTRA_CFLAGS += -Wno-unused-parameter
$(BUILD)/tests/programs/cuda_app: $(CUDA_APP_OBJECTS) $(BUILD)/obj/common.a $(BUILD)/tests/cuda/libcuda.so.1
	@mkdir -p $(@D)
	$(LINK) -Wl,--export-dynamic-symbol=clock_gettime,-rpath,'$$ORIGIN/../cuda' $^ $(BASE_LIBS) -o $@

# make cupti-check holds our declarations against the headers of conda-forge's CUPTIs and of this
# machine's toolkits. The tests of nvtx.bats that need NVIDIA's NVTX skip until it has been run.
CUPTI_PEERS := $(addprefix build/peers/cupti-,12.1 12.9 13.1 13.2)
CONDA_INCLUDE := targets/$(subst aarch64,sbsa,$(shell uname -m))-linux/include
CONDA_PLATFORM := linux-$(subst x86_64,64,$(shell uname -m))
CUPTI_INCLUDES ?= $(CUPTI_PEERS:=/$(CONDA_INCLUDE)) $(dir $(wildcard /usr/local/cuda*/include/cupti.h))

build/peers/cupti-%/conda-meta:
	micromamba create -qy -p $(abspath $(@D)) -c conda-forge --no-deps cuda-cupti-dev=$* \
		cuda-cudart-dev_$(CONDA_PLATFORM)=$*

build/peers/nvtx/conda-meta:
	micromamba create -qy -p $(abspath $(@D)) -c conda-forge python nvtx cuda-nvtx-dev cuda-crt-dev_$(CONDA_PLATFORM)

.PHONY: cupti-check
cupti-check: build/peers/nvtx/conda-meta $(CUPTI_PEERS:=/conda-meta)
	@for folder in $(CUPTI_INCLUDES); do \
		$(COMPILE) -isystem $$folder -isystem build/peers/nvtx/$(CONDA_INCLUDE) -DWITH_HEADERS \
			-fsyntax-only tests/cuda/layout.c || exit; \
		echo "Our offsets, constants and function names agree with $$folder"; \
	done
	+@$(SUBMAKE) test ONLY=nvtx.bats
