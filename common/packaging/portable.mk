# make bundle and make wheel: the tools built for glibc 2.28, with their other libraries linked in.
# ARCH=x86_64 or ARCH=aarch64 builds for another kind of machine than this one.

ARCH ?= $(shell uname -m)
PORTABLE := build/portable/$(ARCH)
TOOLCHAIN := $(abspath $(PORTABLE))/toolchain
CROSS := $(TOOLCHAIN)/conda/bin/$(ARCH)-conda-linux-gnu-
BUNDLE := $(PORTABLE)/gpurec-$(VERSION)-linux-$(ARCH)

# A static library does not name the libraries that it needs, so these follow the tools' own.
INDIRECT_LIBS := -lXext -lX11 -lxcb-xkb -lxcb -lXau -lXdmcp -lbsd -llzma -lbz2 -lz -lm -ldl -pthread
PORTABLE_SETTINGS := BUILD=$(PORTABLE) CC=$(CROSS)gcc AR=$(CROSS)ar OBJCOPY=$(CROSS)objcopy CFLAGS=-O2 \
	CPPFLAGS='-isystem $(TOOLCHAIN)/include -isystem $(TOOLCHAIN)/include/libevdev-1.0' \
	LDFLAGS='-L$(TOOLCHAIN)/lib' LDLIBS='$(INDIRECT_LIBS)'

.PHONY: bundle wheel

$(TOOLCHAIN)/complete: common/packaging/toolchain common/packaging/packages
	@$(PACKAGES) install man bundle
	@common/packaging/toolchain $(ARCH) $(@D) $$($(PACKAGES) list $(TOOL_NEEDS))
	@touch $@

bundle: $(TOOLCHAIN)/complete
	@rm -rf $(BUNDLE)
	+@$(MAKE) --no-print-directory --silent $(JOBS) install $(PORTABLE_SETTINGS) \
		DESTDIR=$(BUNDLE) PREFIX= PYTHONDIR=/python >/dev/null
	@CROSS=$(CROSS) common/packaging/pack-bundle $(BUNDLE) $(TOOLCHAIN)/licenses build

wheel: bundle
	@python3 common/packaging/pack_wheel.py $(BUNDLE) $(VERSION) $(ARCH) build
