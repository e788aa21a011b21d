# make			the tools and the library, in build/
# make install		under PREFIX (/usr/local), inside DESTDIR; also make uninstall
# make dist, make deb	a tarball and a Debian package, in build/
# make format		lays out the C files
#
# Those install no package: they name what is missing. These first install what they lack:
#
# make bundle		a tarball that runs on any Linux with glibc 2.28; also make wheel, for pip
# make demo		records a workload and shows it
# make test		the tests; with SANITIZE=address,undefined, in a build of their own
# make test-threads	those that use threads, under ThreadSanitizer
# make test-guest	hardware counters and uinput, in QEMU
# make test-cluster	Open MPI and Slurm
# make test-release	the clone, the tarball and the package, installed and used
# make test-bundle	the bundle and the wheel, used on a bare machine; also with ARCH=aarch64
# make test-previous	logs and programs of earlier releases with today's tools, and the reverse
# make fuzz		every parser, for FUZZ_SECONDS each
# make coverage		how many lines the tests run
# make bench		speed, size and memory, beside peers
# make gpu-check	the GPU streams, beside the vendor's tool; it needs a GPU
# make cupti-check	our declarations of CUPTI and NVTX, beside NVIDIA's headers
# make lint		format, lint and types
#
# ONLY=WORD picks some of the tests, benchmarks or fuzzers, or a path to lint.

comma := ,
BUILD ?= build$(if $(SANITIZE),/$(subst $(comma),-,$(SANITIZE)))
CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Werror=switch -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla
SANITIZE_FLAGS := $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all -fno-omit-frame-pointer)
LANGUAGE := -std=c11 -D_GNU_SOURCE -I.
COMPILE = $(CC) $(LANGUAGE) $(CPPFLAGS) $(WARNINGS) $(SANITIZE_FLAGS) $(CFLAGS)
LINK = $(CC) $(SANITIZE_FLAGS) $(CFLAGS) -Wl,--as-needed -Wl,--gc-sections $(LDFLAGS)
BASE_LIBS := -lcsv -lz -lm -ldl -pthread
PACKAGES := CC='$(CC)' CPPFLAGS='$(CPPFLAGS)' common/packaging/packages
JOBS = $(if $(findstring -j,$(MAKEFLAGS)),,-j$(shell nproc))

# A tool is FOLDER/NAME.c, with common/ and: the modules in NAME_DIRS, the libraries in NAME_LIBS, and
# the groups of common/packaging/packages in NAME_NEEDS that hold those libraries.

RECORDING_DIRS := record/session record/source record/mp
gpurec_DIRS := $(RECORDING_DIRS) record/recorder

gpubench_DIRS := $(RECORDING_DIRS) record/bench
gpubench_LIBS := -ljansson -lmd
gpubench_NEEDS := json hash

gpuimport_DIRS := record/import record/mp
gpuimport_LIBS := -ljansson -lyajl -lsqlite3
gpuimport_NEEDS := json traces

gpudump_DIRS := replay/dump

gpureplay_DIRS := replay/rewrite

gpudrive_DIRS := replay/drive
gpudrive_LIBS := -levdev -lxkbcommon-x11 -lxkbcommon -lXtst -lXi -lX11-xcb -lX11
gpudrive_NEEDS := drive
LANGUAGE += -isystem /usr/include/libevdev-1.0

gpuresample_DIRS := analyze/resample analyze/figures

gpusummary_DIRS := analyze/summary analyze/figures

gpucompare_DIRS := analyze/compare analyze/figures

gpuplot_DIRS := analyze/plot analyze/figures

gpusymbolize_DIRS := symdiff/symbolize
gpusymbolize_LIBS := -ldw -lelf -liberty
gpusymbolize_NEEDS := symbols demangle

gpusymdiff_DIRS := symdiff/recording symdiff/runs symdiff/profile symdiff/kernels symdiff/diff

FOLDERS := record replay analyze symdiff
MAINS := $(wildcard $(FOLDERS:=/gpu*.c))
TOOLS := $(basename $(notdir $(MAINS)))
sources_in = $(sort $(wildcard $(1:=/*.c) $(1:=/*/*.c)))
objects_of = $(1:%.c=$(BUILD)/obj/%.o)
needs_of = $(addprefix $(BUILD)/needs/,base $($(1)_NEEDS))

# The tools outside record/ read logs, with libdeflate. The others must build without it.
SCANNER := common/log/frame_scan.c
READERS := $(basename $(notdir $(filter-out record/%,$(MAINS))))
$(foreach tool,$(READERS),$(eval $(tool)_LIBS += -ldeflate)$(eval $(tool)_NEEDS += deflate))
modules_of = $(call sources_in,$($(1)_DIRS)) $(if $(filter $(1),$(READERS)),$(SCANNER))

# These show kernels' names, which libiberty demangles.
$(foreach tool,gpudump gpusummary gpusymdiff,$(eval $(tool)_DIRS += common/kernel) \
	$(eval $(tool)_LIBS += -liberty)$(eval $(tool)_NEEDS += demangle))

COMMON := $(filter-out $(SCANNER) common/kernel/%,$(call sources_in,common))
MODULES := $(sort $(foreach tool,$(TOOLS),$(call sources_in,$($(tool)_DIRS))))
TOOL_LIBS := $(foreach tool,$(TOOLS),$($(tool)_LIBS))
TOOL_NEEDS := base $(sort $(foreach tool,$(TOOLS),$($(tool)_NEEDS)))
MAN_PAGES := $(patsubst %.scd,$(BUILD)/%,$(wildcard man/*.scd))

.PHONY: all man install uninstall dist deb demo test test-programs lint format bench clean
.DELETE_ON_ERROR:
.SECONDARY:

all: $(TOOLS:%=$(BUILD)/bin/%)

# The first check names all that the goal lacks, so that one command gets it.
GOALS := $(or $(MAKECMDGOALS),all)
GOAL_NEEDS := $(if $(filter all install deb,$(GOALS)),$(TOOL_NEEDS)) $(if $(filter install deb,$(GOALS)),man)
$(BUILD)/needs/%:
	@$(PACKAGES) check $* $(GOAL_NEEDS)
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
$(BUILD)/bin/$(1): $(call objects_of,$(filter %/$(1).c,$(MAINS)) $(call modules_of,$(1))) $(BUILD)/obj/common.a
	@mkdir -p $$(@D)
	$$(LINK) $$^ $($(1)_LIBS) $(BASE_LIBS) $$(LDLIBS) -o $$@
# Not for the modules that it shares with gpurec, which builds on a bare machine.
$(call objects_of,$(filter %/$(1).c,$(MAINS)) $(call sources_in,$(filter-out $(gpurec_DIRS),$($(1)_DIRS)))): \
		| $(call needs_of,$(1))
endef
$(foreach tool,$(TOOLS),$(eval $(call tool_rules,$(tool))))
$(call objects_of,$(SCANNER)): | $(BUILD)/needs/deflate

man: $(MAN_PAGES)

$(BUILD)/man/%: man/%.scd | $(BUILD)/needs/man
	@mkdir -p $(@D)
	scdoc <$< >$@

VERSION := $(shell sed -n 's/.*GPUREC_VERSION "\(.*\)"/\1/p' common/cli/cli.h)
PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share
MANDIR ?= $(DATADIR)/man
# A folder under PREFIX where python3 looks already, or else where it would if PREFIX were its own.
PYTHONDIR ?= $(shell python3 -c 'import site, sys; lib = sys.argv[1].rstrip("/") + "/lib/python"; \
	print(next((p for p in site.getsitepackages() if p.startswith(lib)), \
	"%s%d.%d/site-packages" % (lib, *sys.version_info[:2])))' '$(PREFIX)' 2>/dev/null || \
	echo '$(PREFIX)/lib/python3/dist-packages')

# Calls $(1) with a mode, a file and where it goes; and $(2) with a link's target and the link.
define for_installed_files
	$(foreach tool,$(TOOLS),$(call $(1),755,$(BUILD)/bin/$(tool),$(BINDIR)/$(tool)))
	$(call $(1),755,$(BUILD)/lib/$(LIBRARY_SONAME),$(LIBDIR)/$(LIBRARY_SONAME))
	$(call $(2),$(LIBRARY_SONAME),$(LIBDIR)/libgpurec.so)
	$(call $(1),755,$(BUILD)/lib/libgpurec-inject.so,$(LIBDIR)/libgpurec-inject.so)
	$(call $(1),644,$(BUILD)/lib/libgpurec.a,$(LIBDIR)/libgpurec.a)
	$(call $(1),644,record/lib/gpurec.pc.in,$(LIBDIR)/pkgconfig/gpurec.pc)
	$(call $(1),644,$(BUILD)/include/gpurec.h,$(INCLUDEDIR)/gpurec.h)
	$(foreach file,$(PYTHON_FILES),$(call $(1),644,$(BUILD)/python/$(file),$(PYTHONDIR)/$(file)))
	$(call $(1),644,replay/drive/terminal.keys,$(DATADIR)/gpurec/terminal.keys)
	$(foreach trace,$(wildcard man/*.json.gz man/*.gpr),$(call $(1),644,$(trace),$(DATADIR)/gpurec/$(notdir $(trace))))
	$(foreach page,$(MAN_PAGES),$(call $(1),644,$(page),$(MANDIR)/man$(subst .,,$(suffix $(page)))/$(notdir $(page))))
	$(call $(1),644,common/cli/completion.bash,$(DATADIR)/bash-completion/completions/gpurec)
	$(foreach tool,$(filter-out gpurec,$(TOOLS)),$(call $(2),gpurec,$(DATADIR)/bash-completion/completions/$(tool)))
endef
define newline


endef
install_file = @install -D -m $(1) $(2) '$(DESTDIR)$(3)'$(newline)
install_link = @ln -sf $(1) '$(DESTDIR)$(2)'$(newline)
remove_file = @rm -f '$(DESTDIR)$(3)'$(newline)
remove_link = @rm -f '$(DESTDIR)$(2)'$(newline)
refresh_loader = $(if $(DESTDIR),,@[ "$$(id -u)" != 0 ] || PATH=$$PATH:/sbin ldconfig || true)

install: all man
	@rm -f '$(DESTDIR)$(PYTHONDIR)/gpurec.py' # release 1.0's module
	$(call for_installed_files,install_file,install_link)
	@sed -i 's|@LIBDIR@|$(LIBDIR)|; s|@INCLUDEDIR@|$(INCLUDEDIR)|; s|@VERSION@|$(VERSION)|' \
		'$(DESTDIR)$(LIBDIR)/pkgconfig/gpurec.pc'
	$(refresh_loader)
	@echo 'Installed gpurec $(VERSION) under $(DESTDIR)$(PREFIX); the Python module is in $(PYTHONDIR).'

uninstall:
	$(call for_installed_files,remove_file,remove_link)
	@rm -rf '$(DESTDIR)$(PYTHONDIR)/gpurec'
	@[ ! -d '$(DESTDIR)$(DATADIR)/gpurec' ] || rmdir --ignore-fail-on-non-empty '$(DESTDIR)$(DATADIR)/gpurec'
	$(refresh_loader)

# In a checkout, the files that git tracks; in an unpacked tarball, all but what was built.
dist:
	@mkdir -p $(BUILD)
	@if [ -e .git ]; then git ls-files; else find . -path ./build -prune -o -type f -printf '%P\n'; fi | \
		LC_ALL=C sort | tar -czf $(BUILD)/gpurec-$(VERSION).tar.gz --owner=0 --group=0 \
		--transform 's|^|gpurec-$(VERSION)/|S' -T -
	@echo $(BUILD)/gpurec-$(VERSION).tar.gz

deb: all man | $(BUILD)/needs/deb
	@rm -rf $(BUILD)/deb
	@$(MAKE) --silent install DESTDIR='$(abspath $(BUILD))/deb/debian/gpurec' PREFIX=/usr \
		LIBDIR=/usr/lib/$$(dpkg-architecture -qDEB_HOST_MULTIARCH) PYTHONDIR=/usr/lib/python3/dist-packages >/dev/null
	@common/packaging/pack-deb $(BUILD)/deb $(VERSION)

clean:
	rm -rf build

-include $(patsubst %.o,%.d,$(call objects_of,$(COMMON) $(SCANNER) $(MODULES) $(MAINS) $(wildcard tests/*/*.c)))
include record/lib/lib.mk
include common/packaging/portable.mk
-include tests/tests.mk
