# make		the tools, in build/bin; it installs nothing, and names what is missing
# make demo	records a workload and shows it		} these first install
# make test	runs the tests; ONLY=WORD picks files	} the packages
# make lint	checks format, lint and types		} that they lack
# make bench	measures beside peers; ONLY=WORD too	}
# make test-guest	tests hardware counters in QEMU	} (ONLY=WORD too)
# make format	lays out the C files
#
# SANITIZE=address,undefined (or thread) builds and tests in a folder of its own.

comma := ,
BUILD ?= build$(if $(SANITIZE),/$(subst $(comma),-,$(SANITIZE)))
CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla
SANITIZE_FLAGS := $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all -fno-omit-frame-pointer)
LANGUAGE := -std=c11 -D_GNU_SOURCE -I.
COMPILE = $(CC) $(LANGUAGE) $(CPPFLAGS) $(WARNINGS) $(SANITIZE_FLAGS) $(CFLAGS)
LINK = $(CC) $(SANITIZE_FLAGS) $(CFLAGS) -Wl,--as-needed -Wl,--gc-sections $(LDFLAGS)
BASE_LIBS := -lcsv -lz -lm -pthread
PACKAGES := CC='$(CC)' CPPFLAGS='$(CPPFLAGS)' tests/scripts/packages
JOBS := $(if $(findstring -j,$(MAKEFLAGS)),,-j$(shell nproc))

# A tool is FOLDER/NAME.c, with common/ and: the modules in NAME_DIRS, the libraries in NAME_LIBS, and
# the groups of tests/scripts/packages in NAME_NEEDS that hold those libraries.

RECORDING_DIRS := record/session record/source record/mp
gpurec_DIRS := $(RECORDING_DIRS) record/recorder

gpubench_DIRS := $(RECORDING_DIRS) record/bench
gpubench_LIBS := -ljansson -lmd
gpubench_NEEDS := json hash

gpuimport_DIRS := record/import record/mp
gpuimport_LIBS := -ljansson
gpuimport_NEEDS := json

gpudump_DIRS := replay/dump

gpureplay_DIRS := replay/copy

gpudrive_DIRS := replay/drive
gpudrive_LIBS := -levdev -lxkbcommon-x11 -lxkbcommon -lXtst -lXi -lX11-xcb -lX11
gpudrive_NEEDS := drive
LANGUAGE += -isystem /usr/include/libevdev-1.0

gpuresample_DIRS := analyze/resample analyze/figures

gpusummary_DIRS := analyze/summary analyze/figures

gpucompare_DIRS := analyze/compare analyze/figures

gpuplot_DIRS := analyze/plot

gpusymbolize_DIRS := symdiff/symbolize
gpusymbolize_LIBS := -ldw -lelf -liberty
gpusymbolize_NEEDS := symbols

gpusymdiff_DIRS := symdiff/diff

FOLDERS := record replay analyze symdiff
MAINS := $(wildcard $(FOLDERS:=/gpu*.c))
TOOLS := $(basename $(notdir $(MAINS)))
sources_in = $(sort $(wildcard $(1:=/*.c) $(1:=/*/*.c)))
objects_of = $(1:%.c=$(BUILD)/obj/%.o)
needs_of = $(addprefix $(BUILD)/needs/,base $($(1)_NEEDS))
COMMON := $(call sources_in,common)
MODULES := $(sort $(foreach tool,$(TOOLS),$(call sources_in,$($(tool)_DIRS))))
TOOL_LIBS := $(foreach tool,$(TOOLS),$($(tool)_LIBS))
TOOL_NEEDS := base $(sort $(foreach tool,$(TOOLS),$($(tool)_NEEDS)))
MAN_PAGES := $(patsubst %.scd,$(BUILD)/%,$(wildcard man/*.scd))

.PHONY: all man demo test test-programs lint format bench bench-programs clean
.DELETE_ON_ERROR:
.SECONDARY:

all: $(BUILD)/needs/all $(TOOLS:%=$(BUILD)/bin/%)

$(BUILD)/needs/%:
	@$(PACKAGES) check $(if $(filter all,$*),$(TOOL_NEEDS),$*)
	@mkdir -p $(@D) && touch $@

$(BUILD)/obj/%.o: %.c | $(BUILD)/needs/base
	@mkdir -p $(@D)
	$(COMPILE) -ffunction-sections $(EXTRA_CFLAGS) -MMD -MP -c $< -o $@

$(BUILD)/obj/common.a: $(call objects_of,$(COMMON))
$(BUILD)/obj/modules.a: $(call objects_of,$(MODULES))
$(BUILD)/obj/%.a:
	@mkdir -p $(@D) && rm -f $@
	@$(AR) qcs $@ $^

define tool_rules
$(BUILD)/bin/$(1): $(call objects_of,$(filter %/$(1).c,$(MAINS)) $(call sources_in,$($(1)_DIRS))) \
		$(BUILD)/obj/common.a
	@mkdir -p $$(@D)
	$$(LINK) $$^ $($(1)_LIBS) $(BASE_LIBS) $$(LDLIBS) -o $$@
# Not for the modules that it shares with gpurec, which builds on a bare machine.
$(call objects_of,$(filter %/$(1).c,$(MAINS)) $(call sources_in,$(filter-out $(gpurec_DIRS),$($(1)_DIRS)))): \
		| $(call needs_of,$(1))
endef
$(foreach tool,$(TOOLS),$(eval $(call tool_rules,$(tool))))

man: $(MAN_PAGES)

$(BUILD)/man/%: man/%.scd | $(BUILD)/needs/man
	@mkdir -p $(@D)
	scdoc <$< >$@

clean:
	rm -rf build

-include $(patsubst %.o,%.d,$(call objects_of,$(COMMON) $(MODULES) $(MAINS) $(wildcard tests/*/*.c)))
include record/lib/lib.mk
include tests/tests.mk
